--cc --exe --top-module accelerator -Wall -Wno-fatal
// Otherwise the lanes' products are joined by copying ever longer vectors.
-fno-dfg
-y rtl
rtl/accelerator.v
sim/testbench.cpp

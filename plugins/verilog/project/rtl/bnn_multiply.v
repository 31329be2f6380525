// A signed multiplier between registers, as a DSP slice has them. It takes two cycles.
module bnn_multiply #(
    parameter A_BITS = 17,
    parameter B_BITS = 16,
    parameter BITS = A_BITS + B_BITS,
    parameter IN_LUTS = 0
) (
    input wire clk,
    input wire enable,
    // Takes 0 in place of `a`.
    input wire blank,
    input wire [A_BITS-1:0] a,
    input wire [B_BITS-1:0] b,
    output reg signed [BITS-1:0] product
);
  reg signed [A_BITS-1:0] held_a;
  reg signed [B_BITS-1:0] held_b;

  always @(posedge clk) begin
    if (enable) begin
      held_a <= blank ? {A_BITS{1'b0}} : a;
      held_b <= b;
    end
  end

  generate
    if (IN_LUTS != 0) begin : g_luts
      wire [BITS-1:0] rows;
      bnn_add_rows #(.A_BITS(A_BITS), .B_BITS(B_BITS), .BITS(BITS)) adders (
          .a(held_a), .b(held_b), .product(rows));
      always @(posedge clk) if (enable) product <= rows;
    end else begin : g_dsp
      always @(posedge clk) if (enable) product <= held_a * held_b;
    end
  endgenerate
endmodule

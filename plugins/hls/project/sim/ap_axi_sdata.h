// Stands in for Vitis's header where the project is built with a plain C++ compiler.
#pragma once

#include <ap_int.h>

template <int DataBits, int UserBits, int IdBits, int DestinationBits>
struct ap_axiu {
  ap_uint<DataBits> data;
  ap_uint<DataBits / 8> keep;
  ap_uint<DataBits / 8> strb;
  ap_uint<1> last;
};

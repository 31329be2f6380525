// Takes a positive number with 16 fraction bits, and gives its logarithm with 12, in four cycles.
module bnn_log #(
    parameter BITS = 17
) (
    input wire clk,
    input wire enable,
    input wire [BITS-1:0] value,
    output reg [17:0] logarithm
);
  function [4:0] highest_one(input [BITS-1:0] number);
    integer place;
    begin
      highest_one = 0;
      for (place = 1; place < BITS; place = place + 1) if (number[place]) highest_one = place[4:0];
    end
  endfunction

  reg [BITS-1:0] held;
  reg [4:0] early_power, power;
  reg [10:0] mantissa;
  wire [BITS+10:0] below_the_one = {held, 11'd0} >> early_power;
  wire unused = &below_the_one;
  wire [17:0] of_power;
  wire [11:0] of_mantissa;
  bnn_rom #(.BITS(18), .WORDS(32), .FILE("tables/log_power.mem")) powers (
      .clk(clk), .read(enable), .address(power), .data(of_power));
  bnn_rom #(.BITS(12), .WORDS(1025), .FILE("tables/log_mantissa.mem"), .IN_BLOCK_RAM(1)) mantissas (
      .clk(clk), .read(enable), .address(mantissa), .data(of_mantissa));
  always @(posedge clk) begin
    if (enable) begin
      held <= value;
      early_power <= highest_one(value);
      power <= early_power;
      mantissa <= {1'b0, below_the_one[10:1]} + {10'd0, below_the_one[0]};
      logarithm <= of_power + {6'd0, of_mantissa};
    end
  end
endmodule

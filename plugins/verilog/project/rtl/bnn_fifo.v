// Joins two stages. A word can leave in the cycle after it came. `in_ready` and `out_valid` are
// registers, so no path runs from one stage into the next.
module bnn_fifo #(
    parameter BITS = 16,
    parameter DEPTH = 2,
    parameter IN_BLOCK_RAM = 0
) (
    input wire clk,
    input wire reset,
    input wire in_valid,
    output reg in_ready,
    input wire [BITS-1:0] in_data,
    output reg out_valid,
    input wire out_ready,
    output wire [BITS-1:0] out_data
);
  localparam PLACE_BITS = $clog2(DEPTH);
  localparam integer LAST = DEPTH - 1;

  function [PLACE_BITS-1:0] after(input [PLACE_BITS-1:0] place);
    after = place == LAST[PLACE_BITS-1:0] ? {PLACE_BITS{1'b0}} : place + 1'b1;
  endfunction

  wire push = in_valid && in_ready;
  wire pop = out_valid && out_ready;
  reg [PLACE_BITS-1:0] head, tail;

  always @(posedge clk) begin
    if (push) tail <= after(tail);
    if (pop) head <= after(head);
    if (push != pop) begin
      in_ready  <= pop || after(tail) != head;
      out_valid <= push || after(head) != tail;
    end
    if (reset) begin
      head <= 0;
      tail <= 0;
      in_ready <= 1'b1;
      out_valid <= 1'b0;
    end
  end

  generate
    if (IN_BLOCK_RAM != 0) begin : g_block
      // A word that comes to an empty FIFO goes round the memory, which would be a cycle late.
      wire [PLACE_BITS-1:0] next_head = pop ? after(head) : head;
      wire [BITS-1:0] stored;
      reg [BITS-1:0] newest;
      reg is_newest;
      bnn_ram #(.BITS(BITS), .WORDS(DEPTH), .IN_BLOCK_RAM(1)) memory (
          .clk(clk), .write(push), .write_address(tail), .write_data(in_data),
          .read(1'b1), .read_address(next_head), .read_data(stored));
      always @(posedge clk) begin
        newest <= in_data;
        is_newest <= push && (pop ? after(head) == tail : !out_valid);
      end
      assign out_data = is_newest ? newest : stored;
    end else begin : g_luts
      bnn_lut_ram #(.BITS(BITS), .WORDS(DEPTH)) memory (
          .clk(clk), .write(push), .write_address(tail), .write_data(in_data),
          .read_address(head), .read_data(out_data));
    end
  endgenerate
endmodule

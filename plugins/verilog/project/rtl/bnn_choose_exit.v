// The first exit at which some class's mean is above the threshold, or else the last, and the
// samples in that mean. They follow four cycles after the last of the sums.
module bnn_choose_exit #(
    parameter EXITS = 2,
    parameter ENSEMBLES = 1,
    parameter EXIT_BITS = $clog2(EXITS)
) (
    input wire clk,
    input wire enable,
    input wire [16:0] passes,
    input wire [16:0] threshold,
    input wire has_sums,
    input wire is_first_class,
    input wire [34*(EXITS-1)-1:0] sums,
    output reg [EXIT_BITS-1:0] answer,
    output reg [17:0] samples
);
  wire [35:0] bar_of_one;
  bnn_multiply #(.A_BITS(18), .B_BITS(18)) multiplier (
      .clk(clk), .enable(1'b1), .blank(1'b0), .a({1'b0, threshold}), .b({1'b0, passes}),
      .product(bar_of_one));

  wire [EXITS-2:0] is_sure;
  wire [18*EXITS-1:0] counts;
  genvar i;
  generate
    for (i = 0; i < EXITS; i = i + 1) begin : g_exit
      // These depend on the settings alone, and have settled long before an image gets here.
      reg [17:0] count;
      reg [35:0] bar;
      if (i > 0 && ENSEMBLES != 0) begin : g_ensemble
        always @(posedge clk) count <= g_exit[i-1].count + {1'b0, passes};
        always @(posedge clk) bar <= g_exit[i-1].bar + bar_of_one;
      end else begin : g_alone
        always @(posedge clk) {count, bar} <= {1'b0, passes, bar_of_one};
      end
      assign counts[18*i+:18] = count;
      if (i < EXITS - 1) begin : g_early
        reg is_above, so_far, has_result, starts;
        always @(posedge clk) begin
          if (enable) begin
            is_above <= {2'd0, sums[34*i+:34]} > bar;
            has_result <= has_sums;
            starts <= is_first_class;
            if (has_result) so_far <= is_above || (so_far && !starts);
          end
        end
        assign is_sure[i] = so_far;
      end else begin : g_last
        wire unused = &bar;
      end
    end
  endgenerate

  function [EXIT_BITS-1:0] first_of(input [EXITS-1:0] exits);
    integer place;
    begin
      first_of = 0;
      for (place = EXITS - 1; place >= 0; place = place - 1)
        if (exits[place]) first_of = place[EXIT_BITS-1:0];
    end
  endfunction

  always @(posedge clk) begin
    if (enable) begin
      answer  <= first_of({1'b1, is_sure});
      samples <= counts[18*answer+:18];
    end
  end
endmodule

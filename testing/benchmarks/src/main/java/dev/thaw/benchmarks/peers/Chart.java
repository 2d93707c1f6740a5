package dev.thaw.benchmarks.peers;

import java.util.List;

/** Draws the rows per second of each bulk workload as bars, each scaled to its own fastest. */
final class Chart {
  private static final int LABEL_WIDTH = 200;
  private static final int BAR_WIDTH = 400;
  private static final int ROW_HEIGHT = 16;

  private Chart() {}

  static String svg(Report report) {
    StringBuilder body = new StringBuilder();
    int y = 0;
    for (List<Report.Line> workload : report.lines().values()) {
      List<Report.Line> lines =
          workload.stream()
              .filter(
                  line ->
                      !line.medians().containsKey(Figure.MILLIS)
                          && !line.contender().equals("blackhole"))
              .toList();
      if (lines.isEmpty()) {
        continue;
      }
      double fastest = lines.stream().mapToDouble(Report.Line::rowsPerSecond).max().orElseThrow();
      y += ROW_HEIGHT * 3 / 2;
      body.append(text(8, y, "font-weight='bold'", lines.get(0).workload() + ": thousand rows/s"));
      for (Report.Line line : lines) {
        y += ROW_HEIGHT;
        int width = (int) (BAR_WIDTH * line.rowsPerSecond() / fastest);
        body.append(text(LABEL_WIDTH - 6, y, "text-anchor='end'", line.contender()))
            .append(
                "<path d='M"
                    + LABEL_WIDTH
                    + " "
                    + (y - 4)
                    + " h"
                    + width
                    + "' stroke-width='12' stroke='"
                    + (line.contender().startsWith("Thaw") ? "#1565c0" : "#999")
                    + "'/>\n")
            .append(
                text(LABEL_WIDTH + width + 6, y, "", Report.number(line.rowsPerSecond() / 1000)));
      }
    }
    return "<svg xmlns='http://www.w3.org/2000/svg' font-family='sans-serif' font-size='11' width='"
        + (LABEL_WIDTH + BAR_WIDTH + 60)
        + "' height='"
        + (y + ROW_HEIGHT)
        + "'>\n<rect width='100%' height='100%' fill='white'/>\n"
        + body
        + "</svg>\n";
  }

  private static String text(int x, int y, String attributes, String content) {
    return "<text x='" + x + "' y='" + y + "' " + attributes + ">" + content + "</text>\n";
  }
}

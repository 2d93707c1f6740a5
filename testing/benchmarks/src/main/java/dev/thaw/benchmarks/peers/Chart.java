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
              .filter(line -> !line.medians().containsKey(Figure.MILLIS))
              .filter(line -> !line.contender().equals("blackhole"))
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
        String colour = line.contender().startsWith("Thaw") ? "#1565c0" : "#999";
        String rate = Report.number(line.rowsPerSecond() / 1000);
        body.append(text(LABEL_WIDTH - 6, y, "text-anchor='end'", line.contender()))
            .append(
                "<path d='M%s %s h%s' stroke-width='12' stroke='%s'/>\n"
                    .formatted(LABEL_WIDTH, y - 4, width, colour))
            .append(text(LABEL_WIDTH + width + 6, y, "", rate));
      }
    }
    return """
    <svg xmlns='http://www.w3.org/2000/svg' font-family='sans-serif' font-size='11' width='%s' height='%s'>
    <rect width='100%%' height='100%%' fill='white'/>
    %s</svg>
    """
        .formatted(LABEL_WIDTH + BAR_WIDTH + 60, y + ROW_HEIGHT, body);
  }

  private static String text(int x, int y, String attributes, String content) {
    return "<text x='" + x + "' y='" + y + "' " + attributes + ">" + content + "</text>\n";
  }
}

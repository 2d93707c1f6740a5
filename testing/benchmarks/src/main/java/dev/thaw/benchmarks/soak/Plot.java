package dev.thaw.benchmarks.soak;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws the four limited measures over the commits, as SVG. */
record Plot(Samples samples, int commits, int window) {
  private static final List<Measure> PANELS =
      List.of(Measure.LIVE_FILES, Measure.METADATA, Measure.COMMIT_CPU, Measure.SCAN_CPU);
  private static final int WIDTH = 320;
  private static final int HEIGHT = 140;
  private static final int MARGIN = 50;
  private static final int TICKS = 5;

  String svg() {
    StringBuilder svg = new StringBuilder();
    add(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='11'>",
        2 * (WIDTH + 2 * MARGIN),
        2 * (HEIGHT + 2 * MARGIN) - MARGIN);
    add(svg, "<rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < PANELS.size(); i++) {
      add(
          svg,
          "<g transform='translate(%d,%d)'>",
          MARGIN + i % 2 * (WIDTH + 2 * MARGIN),
          MARGIN * 2 / 3 + i / 2 * (HEIGHT + MARGIN * 3 / 2));
      draw(PANELS.get(i), svg);
      add(svg, "</g>");
    }
    return svg.append("</svg>\n").toString();
  }

  private void draw(Measure line, StringBuilder svg) {
    double highest =
        points().mapToDouble(commit -> samples.mean(line, commit, window)).max().orElseThrow();
    double unit = Math.pow(10, Math.floor(Math.log10(highest))) / 2;
    double top = unit * Math.ceil(highest / unit);
    add(
        svg,
        "<text y='-12' font-size='12' font-weight='bold'>%s</text>",
        line.title + (line.unit.isEmpty() ? "" : ", " + line.unit));
    add(svg, "<text x='%d' y='%d' text-anchor='middle'>commit</text>", WIDTH / 2, HEIGHT + 30);
    for (int tick = 0; tick <= TICKS; tick++) {
      int y = HEIGHT - HEIGHT * tick / TICKS;
      add(svg, "<path d='M0 %d h%d' stroke='#ddd'/>", y, WIDTH);
      add(
          svg,
          "<text x='-6' y='%d' text-anchor='end'>%s</text>",
          y + 4,
          BigDecimal.valueOf(top * tick / TICKS)
              .round(new MathContext(3))
              .stripTrailingZeros()
              .toPlainString());
      add(
          svg,
          "<text x='%d' y='%d' text-anchor='middle'>%,d</text>",
          WIDTH * tick / TICKS,
          HEIGHT + 15,
          commits * tick / TICKS);
    }
    add(
        svg,
        "<polyline fill='none' stroke-width='1.5' stroke='#1565c0' points='%s'/>",
        points()
            .mapToObj(
                commit ->
                    String.format(
                        Locale.ROOT,
                        "%.1f,%.1f",
                        (double) WIDTH * commit / commits,
                        HEIGHT * (1 - samples.mean(line, commit, window) / top)))
            .collect(Collectors.joining(" ")));
  }

  private IntStream points() {
    return IntStream.rangeClosed(1, commits / window).map(point -> point * window);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static void add(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}

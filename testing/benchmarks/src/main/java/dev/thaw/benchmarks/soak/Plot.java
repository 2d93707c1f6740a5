package dev.thaw.benchmarks.soak;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Draws the main measures as each simulated day's mean, in SVG. */
record Plot(Samples samples, int commits, int perDay) {
  private static final List<Measure> PANELS =
      List.of(
          Measure.LIVE_FILES,
          Measure.METADATA,
          Measure.COMMIT_CPU,
          Measure.SCAN_CPU,
          Measure.MAINTENANCE_CPU,
          Measure.ARCHIVE);
  private static final int WIDTH = 320;
  private static final int HEIGHT = 140;
  private static final int MARGIN = 50;
  private static final int TICKS = 4;

  String svg() {
    Formatter svg = new Formatter(Locale.ROOT);
    svg.format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
            + " font-size='11'>%n",
        2 * (WIDTH + 2 * MARGIN), PANELS.size() / 2 * (HEIGHT + MARGIN * 3 / 2));
    svg.format("<rect width='100%%' height='100%%' fill='white'/>%n");
    for (int i = 0; i < PANELS.size(); i++) {
      svg.format(
          "<g transform='translate(%d,%d)'>%n",
          MARGIN + i % 2 * (WIDTH + 2 * MARGIN),
          MARGIN * 2 / 3 + i / 2 * (HEIGHT + MARGIN * 3 / 2));
      draw(PANELS.get(i), svg);
      svg.format("</g>%n");
    }
    return svg.format("</svg>%n").toString();
  }

  private void draw(Measure line, Formatter svg) {
    double highest =
        points().mapToDouble(commit -> samples.mean(line, commit, perDay)).max().orElseThrow();
    double unit = Math.pow(10, Math.floor(Math.log10(highest))) / 4;
    double top = TICKS * unit * Math.ceil(highest / unit / TICKS);
    svg.format(
        "<text y='-12' font-size='12' font-weight='bold'>%s</text>%n",
        line.title + (line.unit.isEmpty() ? "" : ", " + line.unit));
    svg.format("<text x='%d' y='%d' text-anchor='middle'>day</text>%n", WIDTH / 2, HEIGHT + 30);
    for (int tick = 0; tick <= TICKS; tick++) {
      int y = HEIGHT - HEIGHT * tick / TICKS;
      svg.format("<path d='M0 %d h%d' stroke='#ddd'/>%n", y, WIDTH);
      svg.format(
          "<text x='-6' y='%d' text-anchor='end'>%s</text>%n",
          y + 4,
          BigDecimal.valueOf(top * tick / TICKS)
              .round(new MathContext(3))
              .stripTrailingZeros()
              .toPlainString());
      svg.format(
          "<text x='%d' y='%d' text-anchor='middle'>%.0f</text>%n",
          WIDTH * tick / TICKS, HEIGHT + 15, (double) commits / perDay * tick / TICKS);
    }
    svg.format("<polyline fill='none' stroke-width='1.5' stroke='#1565c0' points='");
    for (int commit : points().toArray()) {
      double y = HEIGHT * (1 - samples.mean(line, commit, perDay) / top);
      svg.format("%.1f,%.1f ", (double) WIDTH * commit / commits, y);
    }
    svg.format("'/>%n");
  }

  private IntStream points() {
    return IntStream.rangeClosed(1, commits / perDay).map(point -> point * perDay);
  }
}

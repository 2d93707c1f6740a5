package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScreenTest {
  private final ByteArrayOutputStream terminal = new ByteArrayOutputStream();
  private final Screen screen = new Screen(terminal, false);
  private final Output out = new Output(terminal, screen);

  @Test
  void outputErasesTheWholeStatusFirst() {
    screen.showStatus(List.of("one", "two", "three"));
    terminal.reset();
    out.line("row");
    out.flush();
    assertThat(terminal.toString(UTF_8)).startsWith("\r\u001b[2A \u001b[J\r").endsWith("row\n");
  }

  @Test
  void noStatusOverwritesAnUnfinishedLine() {
    out.write("half a r");
    out.flush();
    screen.showStatus(List.of("status"));
    assertThat(terminal.toString(UTF_8)).isEqualTo("half a r");
  }
}

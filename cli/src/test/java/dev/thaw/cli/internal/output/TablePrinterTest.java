package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.ChangeKind;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TablePrinterTest {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Output out = new Output(bytes);
  private final Printer printer = Format.TABLE.printer(List.of("name", "n"), false, out);

  @Test
  void escapesControlCharactersAndAlignsWideOnes() {
    print("a\n\u001b[0m", 1);
    print("日本語", 22);
    print(null, 3);
    printer.flush();
    assertThat(lines())
        .containsExactly(
            "name           n",
            "------------  --",
            "a\\n\\u001b[0m   1",
            "日本語        22",
            "NULL           3");
  }

  @Test
  void repeatsTheHeaderOnlyWhenColumnsMove() {
    for (String name : List.of("a", "b", "longer")) {
      print(name, 1);
      printer.flush();
    }
    assertThat(lines())
        .containsExactly(
            "name  n", "----  -", "a     1", "b     1", "", "name    n", "------  -", "longer  1");
  }

  @Test
  void doesNotHoldEveryRow() {
    IntStream.range(0, 2500).forEach(i -> print("a", 1));
    out.flush();
    assertThat(lines()).hasSize(2002);
  }

  private void print(String name, int n) {
    printer.print(ChangeKind.INSERT, JsonValues.object().put("name", name).put("n", n));
  }

  private List<String> lines() {
    return bytes.toString(UTF_8).lines().toList();
  }
}

package dev.thaw.cli.internal.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.row.ChangeKind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveTableTest {
  private final LiveTable table = new LiveTable(List.of("name"));

  @Test
  void anUpdateKeepsItsPlaceAndADeleteTakesOneOfEqualRows() {
    apply(ChangeKind.INSERT, "a", "b", "c", "c");
    apply(ChangeKind.UPDATE_BEFORE, "a");
    apply(ChangeKind.UPDATE_AFTER, "z");
    apply(ChangeKind.DELETE, "c", "never seen");
    assertThat(table.lines(10, Screen.NONE)).containsExactly("name", "----", "z", "b", "c");
  }

  @Test
  void saysHowManyRowsDoNotFit() {
    apply(ChangeKind.INSERT, "a", "b", "c", "d");
    assertThat(table.lines(5, Screen.NONE))
        .containsExactly("name", "----", "c", "d", "The last 2 of 4 rows.");
  }

  private void apply(ChangeKind kind, String... names) {
    Stream.of(names).forEach(name -> table.print(kind, JsonValues.object().put("name", name)));
  }
}

package dev.thaw.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.ReadRequest;
import dev.thaw.cli.internal.input.order.FileOrder;
import dev.thaw.cli.internal.input.order.ReadRules;
import dev.thaw.cli.internal.input.order.ReadRules.DeclaredOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files are read oldest first, or refused if that is not known and would decide a row. */
class FileOrderTest {
  private static final InputFormat EVENTS = Inputs.format("debezium-json", "id INT");
  private static final List<String> ID = List.of("id");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "day-1.json Day-2.json day-10.json",
        "2025-12-31 2026-1-2 2026-01-31 2026-02-01",
        "20251231.json 20260101.json 20260201.json",
        "2026/1/31 2026/2/1 2026/10/1",
        "dt=2026-01-31/z dt=2026-02-01/a",
        "year=2026/month=1/day=31/x year=2026/month=2/day=1/x",
        "day-1-part-2 day-2-part-1",
        "001_create 002_change 010_add",
        "01-02-2026 02-02-2026 10-02-2026",
        "part-3f2a0000-677c-4bbd-a479-3f349cb785e7-2 part-3f2a0000-677c-4bbd-a479-3f349cb785e7-10"
      })
  void namesWithNumbersGiveTheOrder(String oldestFirst) throws IOException {
    List<ListedFile> files = new ArrayList<>();
    for (String name : oldestFirst.split(" ", -1)) {
      files.add(0, file(name, 1, 0));
    }
    assertThat(names(order(ID, null).all(files))).isEqualTo(oldestFirst);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jan feb",
        "2026-jan 2026-feb",
        "31-01-2026 01-02-2026",
        "12-31-2025 01-01-2026",
        "12-2025 01-2026",
        "31-jan 01-feb",
        "31012026 01022026",
        "310126 010226",
        "events.json events-1.json",
        "events.json.2 events.json.1",
        "day-1 day-01",
        "7b2a0000-677c-4bbd-a479-3f349cb785e7 3f2a0000-677c-4bbd-a479-3f349cb785e7",
        "7b2a00c1 3f2a00d2"
      })
  void unclearNamesNeedTimesOrDistinctKeys(String oldestFirst) throws IOException {
    String older = oldestFirst.split(" ", -1)[0];
    String newer = oldestFirst.split(" ", -1)[1];
    assertThatThrownBy(() -> order(ID, null).all(List.of(file(older, 1, 0), file(newer, 1, 0))))
        .hasMessageContainingAll(older, newer, "line 1", "hold the same id", "source.file-order");
    assertThat(order(ID, null).all(List.of(file(older, 1, 0), file(newer, 2, 0)))).hasSize(2);
    assertThatThrownBy(
            () -> order(List.of(), null).all(List.of(file(older, 1, 0), file(newer, 2, 0))))
        .hasMessageContaining("may hold the same key");
    assertThat(names(order(ID, null).all(List.of(file(newer, 1, 20), file(older, 1, 10)))))
        .isEqualTo(oldestFirst);
  }

  @Test
  void eventTimesWinOverNames() throws IOException {
    assertThat(names(order(ID, null).all(List.of(file("1", 1, 30), file("2", 1, 10, 1, 20)))))
        .isEqualTo("2 1");
  }

  @Test
  void filesThatOverlapInTimeAreRefusedOnlyIfAKeyWouldEndOlder() throws IOException {
    ListedFile first = file("1", 1, 10, 2, 30);
    assertThat(names(order(ID, null).all(List.of(first, file("2", 1, 20, 3, 40)))))
        .isEqualTo("1 2");
    assertThat(order(ID, null).all(List.of(first, file("2", 1, 10, 2, 30, 2, 40)))).hasSize(2);
    assertThatThrownBy(() -> order(ID, null).all(List.of(first, file("2", 2, 20, 3, 40))))
        .hasMessageContainingAll("1, line 2", "2, line 1", "its event is from");
  }

  @Test
  void aDeclaredOrderIsTakenAsItIs() throws IOException {
    ListedFile jan = file("jan", 1, 0);
    ListedFile feb = file("feb", 1, 0);
    List<ListedFile> files =
        List.of(
            new ListedFile(jan.path(), jan.size(), 1), new ListedFile(feb.path(), feb.size(), 2));
    assertThat(names(order(ID, DeclaredOrder.NAME).all(files))).isEqualTo("feb jan");
    assertThat(names(order(ID, DeclaredOrder.MODIFICATION_TIME).all(files))).isEqualTo("jan feb");
  }

  @Test
  void aFileThatArrivesLateIsRefusedIfItWouldUndoANewerRow() throws IOException {
    FileOrder order = order(ID, null);
    order.next(List.of(file("day-5", 1, 0)));
    order.next(List.of(file("day-1", 2, 0)));
    order.next(List.of(file("any", 1, 0)));
    assertThatThrownBy(() -> order.next(List.of(file("day-2", 1, 0))))
        .hasMessageContaining("comes first by name");

    FileOrder restored = order(ID, null);
    restored.restore(List.of(file("a", 1, 20)));
    assertThatThrownBy(() -> restored.next(List.of(file("b", 1, 10))))
        .hasMessageContaining("its event is from");
  }

  @Test
  void aLateFileIsRefusedWhateverArrivesWithIt() throws IOException {
    FileOrder byName = order(ID, null);
    byName.next(List.of(file("day-5", 1, 0)));
    assertThatThrownBy(() -> byName.next(List.of(file("any", 2, 0), file("day-2", 1, 0))))
        .hasMessageContaining("comes first by name");

    FileOrder partlyTimed = order(ID, null);
    partlyTimed.next(List.of(file("5", 1, 10)));
    assertThatThrownBy(() -> partlyTimed.next(List.of(file("2", 1, 0), file("6", 2, 20))))
        .hasMessageContaining("comes first by name");
  }

  private static FileOrder order(List<String> key, DeclaredOrder declared) {
    return new FileOrder(
        EVENTS,
        new ReadRequest(EVENTS.columns(), true),
        new ReadRules(false, key, false, List.of(), declared));
  }

  /** The events are pairs of an id and a time, which is 0 for none. */
  private ListedFile file(String name, int... events) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < events.length; i += 2) {
      text.append(
          "{\"op\":\"c\",\"after\":{\"id\":%d},\"source\":{\"ts_ms\":%d}}\n"
              .formatted(events[i], events[i + 1]));
    }
    Path path = folder.resolve(name);
    Files.createDirectories(path.getParent());
    return Inputs.file(Files.writeString(path, text));
  }

  private String names(List<ListedFile> files) {
    return String.join(
        " ",
        files.stream()
            .map(file -> folder.relativize(Path.of(file.path().getPath())).toString())
            .toList());
  }
}

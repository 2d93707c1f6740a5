package dev.thaw.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.cli.internal.input.format.InputFormat;
import dev.thaw.cli.internal.input.format.OldRowCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An old row that may hold only its key is refused where another of its values is needed. */
class OldRowCheckTest {
  private static final InputFormat EVENTS = Inputs.format("debezium-json", "id INT, v STRING");
  private static final List<String> ID = List.of("id");
  private static final List<String> V = List.of("v");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':1}",
        "{'ID':1,'v':null}",
        "{'id':1,'v':'','n':0,'d':'AA==','b':false,'l':[],'at':'1970-01-01T00:00:00.000000Z'}"
      })
  void aKeyAloneIsRefusedWhateverFillsTheOtherColumns(String before) throws IOException {
    ListedFile file = file(insert("{'id':1,'v':'a'}") + delete(before));
    for (List<String> key : List.of(ID, List.<String>of())) {
      assertThatThrownBy(() -> new OldRowCheck(EVENTS, key, V).check(file))
          .hasMessageContaining("line 2, column v");
      new OldRowCheck(EVENTS, key, ID).check(file);
    }
  }

  @Test
  void anyValueOutsideTheKeyShowsAWholeRow() throws IOException {
    new OldRowCheck(EVENTS, ID, V).check(file(delete("{'id':1,'v':null,'undeclared':7}")));
  }

  @Test
  void aRowThatWasAddedEmptyIsTakenBackOnce() throws IOException {
    String empty = "{'id':1,'v':null}";
    OldRowCheck check = new OldRowCheck(EVENTS, ID, V);
    check.restore(file(delete(empty) + insert(empty)));
    check.check(file("{'op':'u','before':" + empty + ",'after':{'id':1,'v':'a'}}"));
    assertThatThrownBy(() -> check.check(file(delete(empty)))).hasMessageContaining("line 1");
  }

  private ListedFile file(String events) throws IOException {
    return Inputs.file(Files.writeString(folder.resolve("events"), events.replace('\'', '"')));
  }

  private static String insert(String row) {
    return "{'op':'c','after':" + row + "}\n";
  }

  private static String delete(String row) {
    return "{'op':'d','before':" + row + "}\n";
  }
}

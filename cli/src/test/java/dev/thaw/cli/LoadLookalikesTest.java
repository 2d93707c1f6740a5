package dev.thaw.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that look like titles or headers, and values that look like nulls or like each other. */
class LoadLookalikesTest extends LoadTestBase {
  private String csv(String lines) throws IOException {
    return file("a.csv", lines.replace(" # ", "\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          tags # a;b;c # d;e;f                  => line 2 => --delimiter=, => "a;b;c" # "d;e;f"
          tags # a|b # c|1 # d|e # f|g          => line 2 => --delimiter=, => "a|b" # "c|1" # "d|e" # "f|g"
          at # Elm, Rome, IT # Oak, Bonn, DE    => line 2 => --delimiter=; => "Elm, Rome, IT" # "Oak, Bonn, DE"
          Name;Preis, netto # Tee;1,5           => --delimiter => --delimiter=; => Tee,1.5
          ann,true # bob,false                  => --no-header => --no-header => ann,true # bob,false
          id,v # 1,a\\\\b # \\N,c\\nd           => --escape => --null=\\N  => 1,a\\\\b # ,c\\nd
          id,v # 1,a\\\\b # \\N,\\\\N # 2,\\N   => --escape => --escape=\\ => 1,a\\b # ,"\\N" # 2,
          name, # Ann, # Bob,note # Cid,        => line 3 => =>
          a,b, # Ann,x, # ,, # Bob,y,note # Cid,z, => line 4 => =>
          from,to # x,y # to,from # p,q         => line 3 => =>
          name,text # Name,Text # p,q           => line 2 => =>
          a,b # 1,2 # a,b,c # 3,4,5             => line 3, column c => =>
          """)
  void whatMayBeARowIsNotSkipped(String lines, String message, String flag, String rows)
      throws IOException {
    assertThat(refusal(csv(lines))).contains(message);
    if (flag != null) {
      load(csv(lines), flag);
      assertThat(rows()).containsExactly(rows.split(" # "));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          n,v # 1,\\N # ,x # 3,                 => 1,"\\N" # ,x # 3,
          n,v # \\N,x # 2, # 3,\\N              => ,x # 2,"" # 3,
          n,v # 1,\\N # 2,                      => 1, # 2,""
          n,v # \\N, # 2,                       => \\N, # 2,
          a,b # 1,x # B,A # y,2                 => 1,x # 2,y
          a,b # p,q # a,b # "b",a               => p,q # "b",a
          "a","b" # p,q # \uFEFF"a","b" # r,s   => p,q # r,s
          a,b # p,q # \uFEFFa,b # r,s           => p,q # r,s
          List,, # a,b,c # p,q,r # s,t,u        => p,q,r # s,t,u
          List #  # a,b,c # p,q,r               => p,q,r
          List # a;b # 1;x # 2;y                => 1,x # 2,y
          id,"a;b" # 1,"x;y"                    => 1,"x;y"
          """)
  void theRestOfTheFileSettlesIt(String lines, String rows) throws IOException {
    load(csv(lines));

    assertThat(rows()).containsExactly(rows.split(" # "));
  }

  @Test
  void aBackslashThatEscapesNothingIsNotDropped() throws IOException {
    assertThat(refusal(csv("a,b # 1,\"x\\\"y\" # 2,C:\\dir"), "--escape=\\"))
        .contains("line 3", "\\d");
  }

  @Test
  void keysThatDifferOnlyAsTextStayApart() throws IOException {
    load(csv("version,n # 1.1,1.1 # 1.10,1.10"), "--key", "version");

    assertThat(rows()).containsExactlyInAnyOrder("1.1,1.10", "1.10,1.10");
  }

  @Test
  void skippedRowsAreCountedInAFileThatHasNoOthers() throws IOException {
    cli().createKeyed();

    assertThat(load(csv("id,v # , # ,"))).contains("2 empty rows");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"})
  void theFolderOfATableHasRowsThatWereDeleted(String log) throws IOException {
    file("old/" + log, "{}");
    String rows = file("old/data/a.csv", "id\n1\n");

    assertThat(refusal(folder.resolve("old/data").toString())).contains("deleted");
    load(rows);
    assertThat(rows()).containsExactly("1");
  }

  @Test
  void aDefaultDoesNotReplaceWhatAMergeEngineKeeps() throws IOException {
    try (Catalog catalog = Catalog.open(cli().warehouse())) {
      catalog.createDatabase("default", Map.of());
      catalog.createTable(
          TableName.parse("t"),
          Schema.builder()
              .required("id", Types.INT)
              .column(Field.optional("v", Types.STRING).withDefault("\"new\""))
              .primaryKey("id")
              .build(),
          PartitionSpec.unpartitioned(),
          Map.of("format-version", "3", "merge-engine", "partial-update"));
    }
    load(csv("id,v # 1,paid"));
    load(csv("id # 1 # 2"));

    assertThat(refusal(file("a.jsonl", "{\"id\":2,\"v\":\"x\"}\n{\"id\":1}")))
        .contains("line 2, column v");
    assertThat(rows()).containsExactlyInAnyOrder("1,paid", "2,new");
  }
}

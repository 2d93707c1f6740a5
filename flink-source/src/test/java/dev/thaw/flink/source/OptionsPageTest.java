package dev.thaw.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.flink.sink.internal.setup.WriteOptions;
import dev.thaw.flink.source.internal.setup.ReadOptions;
import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.S3Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.metastore.type.CatalogType;
import dev.thaw.internal.operation.compact.RewriteOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Run with -Dthaw.write-docs=true to rewrite the tables of docs/options.md. */
class OptionsPageTest {
  private static final Path PAGE = Path.of(System.getProperty("thaw.root"), "docs/options.md");
  private static final String BEGIN = "<!-- generated -->\n";

  private static final Map<String, List<Option<?>>> SECTIONS =
      Map.of(
          "Read options", ReadOptions.ALL,
          "Write options",
              WriteOptions.ALL.stream().filter(o -> !ReadOptions.ALL.contains(o)).toList(),
          "Table properties", TableProperty.ALL,
          "Catalog options", CatalogType.allOptions(),
          "S3 options", S3Option.ALL,
          "Options of rewrite_data_files", RewriteOptions.ALL);

  @Test
  void pageShowsTheDeclarations() throws IOException {
    StringBuilder page = new StringBuilder(Files.readString(PAGE));
    SECTIONS.forEach(
        (heading, options) -> {
          assertThat(page).contains("## " + heading + "\n");
          int start = page.indexOf(BEGIN, page.indexOf("## " + heading + "\n")) + BEGIN.length();
          page.replace(start, page.indexOf("<!-- end -->", start), table(options));
        });
    if (Boolean.getBoolean("thaw.write-docs")) {
      Files.writeString(PAGE, page);
    }

    assertThat(Files.readString(PAGE))
        .as("docs/options.md; rewrite it with -Dthaw.write-docs=true")
        .isEqualTo(page.toString());
  }

  /** An option joins the row before it unless it has a description of its own. */
  private static String table(List<Option<?>> options) {
    List<List<Option<?>>> rows = new ArrayList<>();
    String description = null;
    for (Option<?> option : options) {
      if (!option.description().isEmpty() && !option.description().equals(description)) {
        description = option.description();
        rows.add(new ArrayList<>());
      }
      rows.get(rows.size() - 1).add(option);
    }
    return rows.stream()
        .map(OptionsPageTest::row)
        .collect(Collectors.joining("", "| Name | Default | Meaning |\n|---|---|---|\n", ""));
  }

  private static String row(List<Option<?>> options) {
    List<String> defaults = options.stream().map(OptionsPageTest::shownDefault).toList();
    return "| `%s` | %s | %s |\n"
        .formatted(
            String.join("`, `", Option.namesOf(options)),
            defaults.stream().distinct().count() == 1
                ? defaults.get(0)
                : defaults.stream()
                    .map(text -> text.isEmpty() ? "-" : text)
                    .collect(Collectors.joining(", ")),
            options.get(0).description());
  }

  private static String shownDefault(Option<?> option) {
    String plain = String.valueOf(option.defaultValue());
    String shown = option.shownDefault();
    String ofNewTable = TableProperty.OF_NEW_TABLE.getOrDefault(option.key(), plain);
    return (!shown.isEmpty() && shown.equals(plain) ? "`" + shown + "`" : shown)
        + (ofNewTable.equals(plain) ? "" : " (`" + ofNewTable + "`)");
  }
}

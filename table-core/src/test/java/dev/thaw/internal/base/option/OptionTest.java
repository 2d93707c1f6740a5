package dev.thaw.internal.base.option;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionTest {
  private static final Option<Integer> COUNT =
      Option.integer("count", 1).alsoNamed("n").byDefault(7);

  @Test
  void readsTheValueUnderAnyNameOrElseTheDefault() {
    assertThat(OptionReader.of(Map.of()).get(COUNT)).isEqualTo(7);
    assertThat(OptionReader.of(Map.of("count", " +3 ")).get(COUNT)).isEqualTo(3);
    assertThat(OptionReader.of(Map.of("n", "4")).get(COUNT)).isEqualTo(4);
    assertThat(OptionReader.of(Map.of("f", " TRUE ")).get(Option.flag("f"))).isTrue();
    assertThatThrownBy(() -> OptionReader.of(Map.of("n", "4", "count", "4")).get(COUNT))
        .hasMessageContaining("[count, n] exclude each other");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "1.5", "many", "4294967297", "99999999999999999999"})
  void namesTheKeyAndTheValidValues(String text) {
    assertThatThrownBy(() -> OptionReader.of(Map.of("n", text)).get(COUNT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessage("Option 'n' is '%s'. Set it to a whole number of at least 1.", text);
  }

  @Test
  void oddValuesOfOtherEnginesDoNotStopWrites() {
    TableProperties stored =
        new TableProperties(
            Map.of(
                "commit.manifest-merge.enabled", "yes",
                "write.metadata.compression-codec", "zstd",
                "write.distribution-mode", "range",
                "write.delete.mode", "other",
                "write.avro.compression-codec", "xz"));

    stored.check();

    assertThat(stored.get(TableProperty.MERGE_MANIFESTS)).isTrue();
    assertThat(stored.get(TableProperty.GZIP_METADATA)).isFalse();
  }

  @Test
  void onlyCatalogOptionsFollowReferences(@TempDir Path folder) throws Exception {
    String reference = "${file:" + Files.writeString(folder.resolve("secret"), "hunter2") + "}";
    Map<String, String> values = Map.of("token", reference);

    assertThat(new CatalogOptions(values).get(Option.text("token"))).isEqualTo("hunter2");
    assertThat(new TableProperties(values).get(Option.text("token"))).isEqualTo(reference);
    assertThatThrownBy(() -> new CatalogOptions(values).get(Option.number("token", 0)))
        .hasNoCause()
        .hasMessageNotContaining("hunter2");
  }
}

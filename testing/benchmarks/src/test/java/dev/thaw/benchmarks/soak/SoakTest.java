package dev.thaw.benchmarks.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.testing.Judge;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class SoakTest {
  @TempDir Path folder;

  /** With a short history and early settling, the table is in its steady state by commit 100. */
  @Test
  void aShortSoakEqualsTheModelAndStopsGrowing() throws Exception {
    Soak soak =
        new Soak(
            folder,
            1_200,
            2,
            Map.of(
                TableProperty.MAX_SNAPSHOTS.key(),
                "20",
                TableProperty.MIN_SNAPSHOT_AGE.key(),
                "60000",
                TableProperty.SETTLE_TIME.key(),
                "120000",
                "write.metadata.previous-versions-max",
                "10"));
    soak.run(260, Duration.ofSeconds(10), 13, commit -> {});

    assertThat(Model.Checksum.of(Judge.rows(soak.open()).stream())).isEqualTo(soak.model());
    assertThat(soak.archivedMoments()).isGreaterThan(3);
    assertThat(new Growth(soak.samples(), 130, 260, 65).overTheLimit())
        .doesNotContain(Measure.LIVE_FILES, Measure.METADATA, Measure.METADATA_FOLDER);
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(new Plot(soak.samples(), 260, 26).svg())))
                .getElementsByTagName("polyline")
                .getLength())
        .isEqualTo(6);
  }

  @Test
  void growthByHalfIsOverTheLimit() {
    Samples samples = new Samples();
    for (Measure measure : Measure.values()) {
      samples.add(measure, 1, 100);
      samples.add(measure, 2, measure == Measure.SCAN_CPU ? 150 : 149);
    }
    assertThat(new Growth(samples, 1, 2, 1).overTheLimit()).containsExactly(Measure.SCAN_CPU);
  }
}

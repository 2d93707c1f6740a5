package dev.thaw.internal.read.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.data.encoding.SliceRange;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SliceGroupsTest {
  @Test
  void filesShareAGroupIfAChainOfOverlapsLinksThem() {
    assertThat(groupsOf("a-h1_1_0_63.parquet", "b-h1_1_64_127.parquet", "c-h1_1_70_70.parquet"))
        .containsExactly(0, 64, 64);
    assertThat(
            groupsOf(
                "a-h1_1_3_40.parquet",
                "b-h1_1_90_99.parquet",
                "c-h1_1_40_90.parquet",
                "d-h1_1_100_127.parquet"))
        .containsExactly(3, 3, 3, 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"foreign.parquet", "another-key-h1_2_0_5.parquet"})
  void aFileThatMayHoldAnyKeyLinksAll(String name) {
    assertThat(groupsOf("a-h1_1_0_63.parquet", "b-h1_1_64_127.parquet", name)).containsOnly(0);
  }

  private static List<Integer> groupsOf(String... locations) {
    List<SliceRange> files =
        Stream.of(locations).map(name -> SliceRange.ofFileOrAll(name, "1")).toList();
    return files.stream().map(new SliceGroups(files.stream())::groupOf).toList();
  }
}

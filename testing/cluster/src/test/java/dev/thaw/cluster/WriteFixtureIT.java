package dev.thaw.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.servers.Wait;
import dev.thaw.servers.flink.FlinkCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledIfSystemProperty(
    named = "thaw.write-fixture",
    matches = "true",
    disabledReason = "Only for a release")
class WriteFixtureIT {
  @Test
  void writesThisVersionsFixture(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws IOException {
    Path archive =
        FixtureHome.ARCHIVES.resolve(FlinkRelease.THAW_VERSION.replace("-SNAPSHOT", "") + ".zip");
    assertThat(archive).as("a released fixture is never written again").doesNotExist();
    try (FlinkCluster cluster = FlinkCluster.start(FlinkRelease.OLDEST.withThaw(), folder, false);
        FixtureHome home = FixtureHome.acquire()) {
      UpgradeFixture fixture =
          new UpgradeFixture(cluster, cluster.sqlClient(), new ClusterJobs(cluster));
      Wait.until("the cluster is up", cluster::isUp);
      fixture.write();
      Path written = folder.resolve("fixture.zip");
      home.pack(written);
      fixture.assertGoesOn();
      Files.copy(written, archive);
    }
  }
}

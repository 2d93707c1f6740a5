package dev.thaw.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.thaw.examples.flink.FlinkProcess;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Minio;
import dev.thaw.servers.Postgres;
import dev.thaw.servers.Program;
import dev.thaw.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be checked of {@code docker-compose.yml} without a Docker engine. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ComposeIT {
  private static final Path ROOT = Path.of(System.getProperty("thaw.root"));

  private JsonNode services;

  @BeforeAll
  void parse() throws IOException {
    Path compose =
        Servers.installed(
            Program.find("docker-compose", "/opt/docker-compose/bin"),
            "docker-compose was not found. Install it, with 'conda install -c conda-forge"
                + " docker-compose', and put it on PATH.");
    ProcessBuilder config =
        new ProcessBuilder(
            compose.toString(),
            "--file",
            ROOT.resolve("docker-compose.yml").toString(),
            "config",
            "--format",
            "json");
    services = new ObjectMapper().readTree(Program.run("docker-compose", config)).path("services");
  }

  @Test
  void imagesAreThoseOfTheTests() {
    assertThat(services.findValuesAsText("image"))
        .containsOnly(
            Postgres.IMAGE,
            Minio.IMAGE,
            Elasticsearch.IMAGE,
            "flink:" + EnvironmentInformation.getVersion() + "-java17");
    assertThat(services.findValuesAsText("ENABLE_BUILT_IN_PLUGINS"))
        .containsOnly("flink-s3-fs-hadoop-" + EnvironmentInformation.getVersion() + ".jar");
  }

  @Test
  void portsAreOnLoopbackAndServersHaveHealthChecks() {
    assertThat(services.findValues("ports"))
        .isNotEmpty()
        .allSatisfy(
            ports ->
                ports.forEach(
                    port -> assertThat(port.path("host_ip").asText()).isEqualTo(Loopback.HOST)));
    assertThat(
            services.properties().stream()
                .filter(service -> !service.getValue().has("healthcheck"))
                .map(Map.Entry::getKey))
        .containsOnly("pgbench", "submit");
  }

  @Test
  void flinkHasTheJarsThatThePipelineIsTestedWith() throws IOException {
    for (String service : List.of("jobmanager", "taskmanager", "submit")) {
      assertThat(
              services.path(service).path("volumes").findValuesAsText("source").stream()
                  .map(Path::of))
          .containsAll(FlinkProcess.jars(ROOT))
          .allMatch(Files::exists);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"elasticsearch/catalog.sql", "pgbench/pipeline.sql", "elasticsearch/index.sql"})
  void everyBlankInTheSqlIsFilled(String file) throws IOException {
    assertThat(ROOT.resolve("cdc-examples/elasticsearch/submit")).content().contains(file);
    // envsubst takes a dollar sign with or without braces.
    assertThat(
            Pattern.compile("\\$\\{?(\\w*)")
                .matcher(Files.readString(ROOT.resolve("cdc-examples").resolve(file)))
                .results()
                .map(blank -> blank.group(1)))
        .isNotEmpty()
        .allMatch(services.at("/submit/environment")::has);
  }
}

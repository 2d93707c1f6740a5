package dev.thaw.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.thaw.error.StorageException;
import dev.thaw.io.Storage;
import dev.thaw.io.StorageProvider;
import dev.thaw.testing.Logs;
import dev.thaw.testing.S3Contract;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class S3StorageTest extends S3Contract {
  @Override
  protected Storage connect() {
    return StorageProvider.extend(Storage.local(), minio.catalogOptions(relay.port()));
  }

  @Override
  protected Map<String, Long> requestsToWrite() {
    return Map.of("PUT", 1L);
  }

  @Override
  protected Map<String, Long> requestsToRead() {
    return Map.of("GET", 1L);
  }

  @Override
  protected Map<String, Long> requestsToDelete() {
    return Map.of("DELETE", 1L);
  }

  private Storage with(String key, String value) {
    Map<String, String> options = new HashMap<>(minio.catalogOptions(relay.port()));
    options.put(key, value);
    return StorageProvider.extend(Storage.local(), options);
  }

  @Test
  void readsAnEmptyFile() {
    storage.write(at("empty"), new byte[0]);

    assertThat(storage.readAll(at("empty"))).isEmpty();
  }

  @Test
  void leavesNothingOfAnUploadThatFailed() throws IOException {
    OutputStream out = with("s3.retry.num-retries", "0").create(at("failed"));
    relay.failNext("^PUT \\S+partNumber=1", dev.thaw.servers.Relay.Fault.BUSY);

    assertThatThrownBy(() -> out.write(bytes(9 << 20))).isInstanceOf(StorageException.class);
    out.close();
    assertThat(minio.holds("failed")).isFalse();
    assertThat(relay.takeRequests()).last().asString().startsWith("DELETE /lake/failed?uploadId=");
  }

  @Test
  void showsNoKeyWhenItIsRefused() {
    Storage wrong = with("s3.secret-access-key", "hunter2");

    assertThat(Logs.traceOf(catchThrowable(() -> wrong.readAll(at("any")))) + wrong)
        .contains("403")
        .doesNotContain("hunter2");
  }

  @Test
  void refusesOptionsThatItWouldIgnore() {
    assertThatThrownBy(() -> with("s3.sse.type", "kms"))
        .hasMessageContaining("'s3.sse.type' is not supported");
    assertThatThrownBy(() -> with("s3.endpoint", "localhost:9000"))
        .hasMessageContaining("http or https URL");
    assertThatThrownBy(
            () -> StorageProvider.extend(Storage.local(), Map.of("s3.access-key-id", "a")))
        .hasMessageContaining("both");
    assertThatThrownBy(
            () -> StorageProvider.extend(Storage.local(), Map.of("s3.path-style-access", "true")))
        .hasMessageContaining("client.region");
  }
}

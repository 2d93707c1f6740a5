package dev.thaw.s3.internal;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.retry.Retries;
import dev.thaw.internal.storage.RemoteFile;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * The requests for one object or prefix. The SDK retries a request, but not a failed read of the
 * reply's body.
 */
record S3Object(S3Client client, String location, String bucket, String key)
    implements RemoteFile.Source {
  private static final Pattern LOCATION = Pattern.compile("(?s)s3[an]?://([^/]+)/*(.*?)/*");
  private static final int RANGE_NOT_SATISFIABLE = 416;

  static S3Object at(String location, S3Client client) {
    Matcher parts = LOCATION.matcher(location);
    if (!parts.matches()) {
      throw new InvalidInputException(
          "'" + location + "' names no bucket. Write s3://bucket/path.");
    }
    return new S3Object(client, location, parts.group(1), parts.group(2));
  }

  /** One request gives the length and the end of the file, which is all of a small one. */
  InputFile open() {
    try {
      return Retries.OF_FILES.run(
          "read " + location,
          () -> {
            try (ResponseInputStream<GetObjectResponse> reply =
                get("bytes=-" + RemoteFile.TAIL_BYTES)) {
              byte[] end = new byte[Math.toIntExact(reply.response().contentLength())];
              fill(reply, end, 0, end.length);
              String range = reply.response().contentRange();
              return new RemoteFile(
                  location,
                  range == null
                      ? end.length
                      : Long.parseLong(range.substring(range.indexOf('/') + 1)),
                  () -> this,
                  end);
            }
          });
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    } catch (StorageException e) {
      if (e.getCause() instanceof S3Exception refusal
          && refusal.statusCode() == RANGE_NOT_SATISFIABLE) {
        return new RemoteFile(location, 0, () -> this, new byte[0]);
      }
      throw e;
    }
  }

  @Override
  public void fetch(long position, byte[] target, int offset, int length) throws IOException {
    try (ResponseInputStream<GetObjectResponse> reply =
        get("bytes=" + position + "-" + (position + length - 1))) {
      if (!String.valueOf(reply.response().contentRange()).startsWith("bytes " + position + "-")) {
        throw new IOException("the store sent another range than was asked for");
      }
      fill(reply, target, offset, length);
    }
  }

  private ResponseInputStream<GetObjectResponse> get(String range) {
    return call(
        "read", () -> client.getObject(request -> request.bucket(bucket).key(key).range(range)));
  }

  private static void fill(InputStream reply, byte[] target, int offset, int length)
      throws IOException {
    if (reply.readNBytes(target, offset, length) < length) {
      throw new EOFException("the reply was cut short");
    }
  }

  @Nullable FileStatus status() {
    try {
      HeadObjectResponse head =
          call("look up", () -> client.headObject(request -> request.bucket(bucket).key(key)));
      return new FileStatus(
          Locations.name(location), false, head.contentLength(), head.lastModified());
    } catch (MissingFileException e) {
      return null;
    }
  }

  void put(byte[] content, int length) {
    call(
        "write",
        () -> client.putObject(request -> request.bucket(bucket).key(key), body(content, length)));
  }

  static RequestBody body(byte[] content, int length) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(content, 0, length), length, "application/octet-stream");
  }

  void delete() {
    call("delete", () -> client.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  /** Up to {@code most} of the objects and prefixes right below this prefix. */
  List<FileStatus> children(int most) {
    String prefix = key.isEmpty() ? "" : key + "/";
    return call(
        "list",
        () ->
            client
                .listObjectsV2Paginator(
                    request ->
                        request
                            .bucket(bucket)
                            .prefix(prefix)
                            .delimiter("/")
                            .maxKeys(Math.min(most, 1000))
                            .encodingType("url"))
                .stream()
                .flatMap(page -> entries(page, prefix.length()))
                .limit(most)
                .toList());
  }

  private static Stream<FileStatus> entries(ListObjectsV2Response page, int prefixLength) {
    return Stream.concat(
        page.contents().stream()
            .map(
                file ->
                    new FileStatus(
                        file.key().substring(prefixLength),
                        false,
                        file.size(),
                        file.lastModified())),
        page.commonPrefixes().stream()
            .map(CommonPrefix::prefix)
            .map(folder -> folder.substring(prefixLength, folder.length() - 1))
            .map(name -> new FileStatus(name, true, 0, Instant.EPOCH)));
  }

  <T> T call(String action, Supplier<T> request) {
    try {
      return request.get();
    } catch (NoSuchKeyException e) {
      throw new MissingFileException(location, e);
    } catch (SdkException e) {
      throw new StorageException(action, location, e);
    }
  }
}

package dev.thaw.s3.internal;

import dev.thaw.error.StorageException;
import dev.thaw.io.FileStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * An object that appears whole when this is closed: by one request, or by parts if it outgrows one.
 */
final class Upload extends OutputStream {
  private final S3Object object;
  private final int partSize;
  private final List<CompletedPart> parts = new ArrayList<>();
  private byte[] buffer = {};
  private int buffered;
  private long total;
  private @Nullable String uploadId;
  private boolean ended;

  Upload(S3Object object, int partSize) {
    this.object = object;
    this.partSize = partSize;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (ended) {
      throw new IOException("the upload has ended");
    }
    for (int done = 0; done < length; ) {
      if (buffered == partSize) {
        orAbort(this::sendPart);
      }
      int count = Math.min(length - done, partSize - buffered);
      if (buffered + count > buffer.length) {
        buffer =
            Arrays.copyOf(
                buffer, (int) Math.min(partSize, Math.max(buffered + count, 2L * buffer.length)));
      }
      System.arraycopy(bytes, offset + done, buffer, buffered, count);
      buffered += count;
      done += count;
    }
    total += length;
  }

  @Override
  public void close() {
    if (!ended) {
      ended = true;
      orAbort(uploadId == null ? () -> object.put(buffer, buffered) : this::complete);
    }
  }

  private void sendPart() {
    if (uploadId == null) {
      uploadId =
          object
              .call(
                  "write",
                  () ->
                      object
                          .client()
                          .createMultipartUpload(
                              request -> request.bucket(object.bucket()).key(object.key())))
              .uploadId();
    }
    int number = parts.size() + 1;
    String etag =
        object
            .call(
                "write",
                () ->
                    object
                        .client()
                        .uploadPart(
                            request ->
                                request
                                    .bucket(object.bucket())
                                    .key(object.key())
                                    .uploadId(uploadId)
                                    .partNumber(number),
                            S3Object.body(buffer, buffered)))
            .eTag();
    parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
    buffered = 0;
  }

  private void complete() {
    sendPart();
    try {
      object.call(
          "write",
          () ->
              object
                  .client()
                  .completeMultipartUpload(
                      request ->
                          request
                              .bucket(object.bucket())
                              .key(object.key())
                              .uploadId(uploadId)
                              .multipartUpload(upload -> upload.parts(parts))));
    } catch (StorageException e) {
      // When the first reply was lost, the repeated request finds the upload gone.
      FileStatus status = object.status();
      if (status == null || status.length() != total) {
        throw e;
      }
    }
  }

  /** After a failure nothing appears, and no parts are left to be paid for. */
  private void orAbort(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      ended = true;
      try {
        if (uploadId != null) {
          object
              .client()
              .abortMultipartUpload(
                  request -> request.bucket(object.bucket()).key(object.key()).uploadId(uploadId));
        }
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }
}

package dev.thaw.s3.internal;

import dev.thaw.error.StorageException;
import dev.thaw.io.FileStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/**
 * Writes an object, which appears whole when the stream is closed. A small one takes one request,
 * and a larger one a multipart upload.
 */
final class Upload extends OutputStream {
  private final S3Object object;
  private final S3Client client;
  private final int partSize;
  private final List<CompletedPart> parts = new ArrayList<>();
  private byte[] buffer = {};
  private int buffered;
  private long total;
  private @Nullable String uploadId;
  private boolean ended;

  Upload(S3Object object, int partSize) {
    this.object = object;
    this.client = object.client();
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
      CreateMultipartUploadRequest start =
          CreateMultipartUploadRequest.builder().bucket(object.bucket()).key(object.key()).build();
      uploadId = object.call("write", () -> client.createMultipartUpload(start)).uploadId();
    }
    int number = parts.size() + 1;
    UploadPartRequest part =
        UploadPartRequest.builder()
            .bucket(object.bucket())
            .key(object.key())
            .uploadId(uploadId)
            .partNumber(number)
            .build();
    String etag =
        object.call("write", () -> client.uploadPart(part, S3Object.body(buffer, buffered))).eTag();
    parts.add(CompletedPart.builder().partNumber(number).eTag(etag).build());
    buffered = 0;
  }

  private void complete() {
    sendPart();
    CompleteMultipartUploadRequest end =
        CompleteMultipartUploadRequest.builder()
            .bucket(object.bucket())
            .key(object.key())
            .uploadId(uploadId)
            .multipartUpload(upload -> upload.parts(parts))
            .build();
    try {
      object.call("write", () -> client.completeMultipartUpload(end));
    } catch (StorageException e) {
      // When the first reply was lost, the repeated request finds the upload gone.
      FileStatus status = object.status();
      if (status == null || status.length() != total) {
        throw e;
      }
    }
  }

  /** Aborts the upload if the step fails, so that no object appears and no parts are billed. */
  private void orAbort(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      ended = true;
      try {
        if (uploadId != null) {
          client.abortMultipartUpload(
              request -> request.bucket(object.bucket()).key(object.key()).uploadId(uploadId));
        }
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }
}

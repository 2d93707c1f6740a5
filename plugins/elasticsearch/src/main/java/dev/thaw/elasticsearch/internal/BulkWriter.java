package dev.thaw.elasticsearch.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.sink.writer.AsyncSinkWriter;
import org.apache.flink.connector.base.sink.writer.DequeRequestBuffer;
import org.apache.flink.connector.base.sink.writer.RequestBuffer;
import org.apache.flink.connector.base.sink.writer.ResultHandler;
import org.apache.flink.connector.base.sink.writer.SimpleBatchCreator;
import org.apache.flink.connector.base.sink.writer.config.AsyncSinkWriterConfiguration;
import org.apache.flink.table.data.RowData;
import org.apache.http.entity.ContentType;
import org.apache.http.nio.entity.NByteArrayEntity;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseListener;
import org.elasticsearch.client.RestClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends actions in bulk, and keeps each key's in order. One request is under way at a time, it
 * holds a key once, and what fails goes back to the head of the queue. A request that was given up
 * may still arrive, so each has a higher version than all before it.
 */
final class BulkWriter extends AsyncSinkWriter<RowData, Action> {
  private static final Logger LOG = LoggerFactory.getLogger(BulkWriter.class);
  private static final ContentType LINES = ContentType.create("application/x-ndjson");

  private final String index;
  private final RequestBuffer<Action> queue;
  private final long maxBytes;
  private final Backoff backoff;
  private final RestClient client;
  private long version;
  private volatile boolean credentialsWorked;

  BulkWriter(Configuration options, Actions actions, WriterInitContext context) throws IOException {
    this(options, actions, context, new DequeRequestBuffer<>());
  }

  private BulkWriter(
      Configuration options,
      Actions actions,
      WriterInitContext context,
      RequestBuffer<Action> queue)
      throws IOException {
    super(
        actions,
        context,
        limits(options),
        List.of(),
        new SimpleBatchCreator<>(options.get(SinkOptions.MAX_SIZE).getBytes()),
        queue);
    this.queue = queue;
    maxBytes = actions.maxBytes();
    index = options.get(SinkOptions.INDEX);
    backoff = new Backoff(options.get(SinkOptions.RETRY_TIMEOUT));
    client = Clients.open(options);
  }

  private static AsyncSinkWriterConfiguration limits(Configuration options) {
    int actions = options.get(SinkOptions.MAX_ACTIONS);
    long bytes = options.get(SinkOptions.MAX_SIZE).getBytes();
    return AsyncSinkWriterConfiguration.builder()
        .setMaxBatchSize(actions)
        .setMaxBatchSizeInBytes(bytes)
        .setMaxInFlightRequests(1)
        .setMaxBufferedRequests(actions + 1)
        .setMaxTimeInBufferMS(options.get(SinkOptions.INTERVAL).toMillis())
        .setMaxRecordSizeInBytes(bytes)
        // The client has the timeouts. The base's own would send a second request beside the first.
        .setRequestTimeoutMS(Integer.MAX_VALUE)
        .setFailOnTimeout(true)
        .build();
  }

  /** The base bounds its queue by the number of actions only. */
  @Override
  public void write(RowData row, Context context) throws IOException, InterruptedException {
    super.write(row, context);
    if (queue.totalSizeInBytes() / 2 > maxBytes) {
      flush(false);
    }
  }

  /** The base would keep its queue in state, which a rescale deals out with no regard to keys. */
  @Override
  public void flush(boolean endOfInput) throws InterruptedException {
    super.flush(true);
  }

  @Override
  protected long getSizeInBytes(Action action) {
    return action.size();
  }

  @Override
  protected void submitRequestEntries(List<Action> batch, ResultHandler<Action> result) {
    Map<String, Action> lastOfKey = new LinkedHashMap<>();
    batch.forEach(action -> lastOfKey.put(action.id(), action));
    List<Action> sent = List.copyOf(lastOfKey.values());
    // By the clock, versions go on rising in a job that has lost its state.
    version = Math.max(version + 1, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
    Request request = new Request("POST", "/_bulk");
    request.addParameter("filter_path", "items.*.status,items.*.error");
    request.setEntity(new NByteArrayEntity(Action.request(sent, version), LINES));
    client.performRequestAsync(
        request,
        new ResponseListener() {
          @Override
          public void onSuccess(Response response) {
            credentialsWorked = true;
            settle(Outcome.of(sent, response), result);
          }

          @Override
          public void onFailure(Exception failure) {
            settle(Outcome.of(sent, failure, credentialsWorked), result);
          }
        });
  }

  private void settle(Outcome outcome, ResultHandler<Action> result) {
    if (outcome instanceof Outcome.Postponed postponed) {
      LOG.warn(
          "Elasticsearch index '{}' has yet to take {} actions: {}",
          index,
          postponed.actions().size(),
          postponed.cause());
      // The request counts as under way meanwhile, which holds all later ones back.
      backoff
          .failed(System.nanoTime())
          .ifPresentOrElse(
              millis ->
                  CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS)
                      .execute(() -> result.retryForEntries(postponed.actions())),
              () ->
                  fail(
                      result,
                      "it has failed for longer than '"
                          + SinkOptions.RETRY_TIMEOUT.key()
                          + "', last with: "
                          + postponed.cause()));
    } else if (outcome instanceof Outcome.Refused refused) {
      fail(result, refused.cause());
    } else {
      backoff.succeeded();
      result.complete();
    }
  }

  private void fail(ResultHandler<Action> result, String cause) {
    result.completeExceptionally(
        new IOException("Cannot write to Elasticsearch index '" + index + "': " + cause));
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.thaw.elasticsearch.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.sink.writer.AsyncSinkWriter;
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
 * Sends actions in bulk requests, in order for each key. Only one request is in flight, it holds
 * each key once, and failed actions return to the head of the queue. A request that timed out may
 * still arrive, so each request has a higher document version than all before it.
 */
final class BulkWriter extends AsyncSinkWriter<RowData, BulkAction> {
  private static final Logger LOG = LoggerFactory.getLogger(BulkWriter.class);
  private static final ContentType LINES = ContentType.create("application/x-ndjson");

  private final String index;
  private final RequestBuffer<BulkAction> queue;
  private final long maxBytes;
  private final Backoff backoff;
  private final RestClient client;
  private long version;
  private volatile boolean credentialsWorked;

  /** {@code queue} is empty. It is passed in because the superclass does not expose its own. */
  BulkWriter(
      Configuration options,
      ActionConverter converter,
      WriterInitContext context,
      RequestBuffer<BulkAction> queue)
      throws IOException {
    super(
        converter,
        context,
        limits(options),
        List.of(),
        new SimpleBatchCreator<>(options.get(ElasticsearchOptions.MAX_SIZE).getBytes()),
        queue);
    this.queue = queue;
    maxBytes = converter.maxBytes();
    index = options.get(ElasticsearchOptions.INDEX);
    backoff = new Backoff(options.get(ElasticsearchOptions.RETRY_TIMEOUT));
    client = RestClients.open(options);
  }

  private static AsyncSinkWriterConfiguration limits(Configuration options) {
    int actions = options.get(ElasticsearchOptions.MAX_ACTIONS);
    long bytes = options.get(ElasticsearchOptions.MAX_SIZE).getBytes();
    return AsyncSinkWriterConfiguration.builder()
        .setMaxBatchSize(actions)
        .setMaxBatchSizeInBytes(bytes)
        .setMaxInFlightRequests(1)
        .setMaxBufferedRequests(actions + 1)
        .setMaxTimeInBufferMS(options.get(ElasticsearchOptions.INTERVAL).toMillis())
        .setMaxRecordSizeInBytes(bytes)
        // The client has the timeouts. AsyncSinkWriter's would resend while the first is in flight.
        .setRequestTimeoutMS(Integer.MAX_VALUE)
        .setFailOnTimeout(true)
        .build();
  }

  /** Bounds the queue by bytes. The superclass only counts actions. */
  @Override
  public void write(RowData row, Context context) throws IOException, InterruptedException {
    super.write(row, context);
    if (queue.totalSizeInBytes() / 2 > maxBytes) {
      flush(false);
    }
  }

  /**
   * Always empties the queue. If it were kept in state, a rescale would split it regardless of
   * keys.
   */
  @Override
  public void flush(boolean endOfInput) throws InterruptedException {
    super.flush(true);
  }

  @Override
  protected long getSizeInBytes(BulkAction action) {
    return action.size();
  }

  @Override
  protected void submitRequestEntries(List<BulkAction> batch, ResultHandler<BulkAction> result) {
    Map<String, BulkAction> lastOfKey = new LinkedHashMap<>();
    batch.forEach(action -> lastOfKey.put(action.id(), action));
    List<BulkAction> sent = List.copyOf(lastOfKey.values());
    // Versions come from the clock, so they keep rising after a start without state.
    version = Math.max(version + 1, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
    Request request = new Request("POST", "/_bulk");
    request.addParameter("filter_path", "items.*.status,items.*.error");
    request.setEntity(new NByteArrayEntity(BulkAction.request(sent, version), LINES));
    client.performRequestAsync(
        request,
        new ResponseListener() {
          @Override
          public void onSuccess(Response response) {
            credentialsWorked = true;
            handle(BulkResult.of(sent, response), result);
          }

          @Override
          public void onFailure(Exception failure) {
            handle(BulkResult.of(sent, failure, credentialsWorked), result);
          }
        });
  }

  private void handle(BulkResult outcome, ResultHandler<BulkAction> result) {
    if (outcome instanceof BulkResult.Retry retry) {
      LOG.warn(
          "Elasticsearch index '{}' did not accept {} actions, which will be retried: {}",
          index,
          retry.actions().size(),
          retry.cause());
      // The request stays in flight during the wait, so no later one overtakes it.
      OptionalLong wait = backoff.failed(System.nanoTime());
      if (wait.isPresent()) {
        CompletableFuture.delayedExecutor(wait.getAsLong(), TimeUnit.MILLISECONDS)
            .execute(() -> result.retryForEntries(retry.actions()));
      } else {
        String limit = ElasticsearchOptions.RETRY_TIMEOUT.key();
        fail(result, "it has failed for longer than '" + limit + "', last with: " + retry.cause());
      }
    } else if (outcome instanceof BulkResult.Refused refused) {
      fail(result, refused.cause());
    } else {
      backoff.succeeded();
      result.complete();
    }
  }

  private void fail(ResultHandler<BulkAction> result, String cause) {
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

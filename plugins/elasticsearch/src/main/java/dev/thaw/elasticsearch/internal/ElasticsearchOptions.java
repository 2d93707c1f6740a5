package dev.thaw.elasticsearch.internal;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.factories.FactoryUtil;

/** The options of {@code 'connector'='elasticsearch'}. The module's README describes them. */
final class ElasticsearchOptions {
  static final ConfigOption<List<String>> HOSTS =
      key("hosts").stringType().asList().noDefaultValue();
  static final ConfigOption<String> INDEX = key("index").stringType().noDefaultValue();
  static final ConfigOption<String> USERNAME = key("username").stringType().noDefaultValue();
  static final ConfigOption<String> PASSWORD = key("password").stringType().noDefaultValue();
  static final ConfigOption<String> API_KEY = key("api-key").stringType().noDefaultValue();
  static final ConfigOption<String> CA_FILE = key("ca-file").stringType().noDefaultValue();
  static final ConfigOption<Integer> MAX_ACTIONS =
      key("sink.bulk-flush.max-actions").intType().defaultValue(1000);
  static final ConfigOption<MemorySize> MAX_SIZE =
      key("sink.bulk-flush.max-size").memoryType().defaultValue(MemorySize.ofMebiBytes(5));
  static final ConfigOption<Duration> INTERVAL =
      key("sink.bulk-flush.interval").durationType().defaultValue(Duration.ofSeconds(1));
  static final ConfigOption<Duration> SOCKET_TIMEOUT =
      key("socket.timeout").durationType().defaultValue(Duration.ofSeconds(90));
  static final ConfigOption<Duration> RETRY_TIMEOUT =
      key("sink.retry-timeout").durationType().defaultValue(Duration.ofMinutes(5));

  static final Set<ConfigOption<?>> REQUIRED = Set.of(HOSTS, INDEX);
  static final Set<ConfigOption<?>> OPTIONAL =
      Set.of(
          USERNAME,
          PASSWORD,
          API_KEY,
          CA_FILE,
          MAX_ACTIONS,
          MAX_SIZE,
          INTERVAL,
          SOCKET_TIMEOUT,
          RETRY_TIMEOUT,
          FactoryUtil.SINK_PARALLELISM);

  private static final Pattern HOST =
      Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");
  private static final int MOST_ACTIONS = 1_000_000;

  private ElasticsearchOptions() {}

  static void check(Configuration options) {
    List<String> hosts = options.get(HOSTS);
    // The message leaves the value out, since it may hold a password.
    require(
        !hosts.isEmpty() && hosts.stream().allMatch(HOST.asMatchPredicate()),
        "'hosts' must be like 'https://es1:9200;https://es2:9200', with no user and no path.");
    require(!options.get(INDEX).isBlank(), "'index' must name an index.");
    require(
        options.contains(USERNAME) == options.contains(PASSWORD),
        "Give both 'username' and 'password', or neither.");
    require(
        !options.contains(USERNAME) || !options.contains(API_KEY),
        "Give 'username' or 'api-key', not both.");
    require(
        options.getOptional(API_KEY).orElse("=").matches("[\\w+/=-]+"),
        "'api-key' must be the key's 'encoded' form, which is base64.");
    require(
        !options.contains(CA_FILE) || hosts.stream().allMatch(host -> host.startsWith("https:")),
        "'ca-file' has no effect on a host with http://. Use https:// in 'hosts'.");
    require(
        options.get(MAX_ACTIONS) > 0 && options.get(MAX_ACTIONS) <= MOST_ACTIONS,
        "'" + MAX_ACTIONS.key() + "' must be from 1 to " + MOST_ACTIONS + ".");
    require(options.get(MAX_SIZE).getBytes() > 0, "'" + MAX_SIZE.key() + "' must be above 0.");
    for (ConfigOption<Duration> time : List.of(INTERVAL, SOCKET_TIMEOUT, RETRY_TIMEOUT)) {
      long millis = options.get(time).toMillis();
      require(
          millis > 0 && millis <= Integer.MAX_VALUE,
          "'" + time.key() + "' must be from 1 ms to 24 days.");
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ValidationException(otherwise);
    }
  }
}

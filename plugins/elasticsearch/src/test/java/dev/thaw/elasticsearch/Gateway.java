package dev.thaw.elasticsearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.thaw.servers.Elasticsearch;
import dev.thaw.servers.Loopback;
import dev.thaw.servers.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.apache.http.ssl.SSLContexts;

/** Serves a real Elasticsearch over TLS, and lets a test intercept each bulk request. */
final class Gateway implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private static final String STORE_PASSWORD = "for-tests";

  /** Elastic's build for tests cannot issue API keys, so the gateway takes this one as the user. */
  static final String API_KEY = "aWQ6c2VjcmV0";

  record Reply(int status, String body) {}

  /** Answers a request. It may use {@code elasticsearch} to pass a body on. */
  interface Interceptor {
    Reply answer(String body, Function<String, Reply> elasticsearch) throws Exception;
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;
  private final Path certificate;
  private final int port;
  private final String login;
  private volatile Interceptor interceptor;

  Gateway(Elasticsearch elasticsearch, Path folder) throws Exception {
    port = elasticsearch.port();
    login =
        "Basic "
            + Base64.getEncoder()
                .encodeToString(
                    (Elasticsearch.USER + ":" + elasticsearch.password()).getBytes(UTF_8));
    Path store = folder.resolve("gateway.p12");
    Program.run(
        "keytool",
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-alias",
            "gateway",
            "-keyalg",
            "EC",
            "-dname",
            "CN=gateway",
            "-ext",
            "san=ip:" + Loopback.HOST,
            "-keystore",
            store.toString(),
            "-storepass",
            STORE_PASSWORD));
    KeyStore keys = KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    certificate =
        Files.write(
            folder.resolve("ca.pem"),
            List.of(
                "-----BEGIN CERTIFICATE-----",
                Base64.getMimeEncoder().encodeToString(keys.getCertificate("gateway").getEncoded()),
                "-----END CERTIFICATE-----"));
    SSLContext tls =
        SSLContexts.custom().loadKeyMaterial(keys, STORE_PASSWORD.toCharArray()).build();
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  String url() {
    return "https://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  Path certificate() {
    return certificate;
  }

  void intercept(Interceptor next) {
    interceptor = next;
  }

  /** An interceptor that throws breaks the connection. */
  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply =
          interceptor.answer(
              new String(exchange.getRequestBody().readAllBytes(), UTF_8),
              body -> pass(exchange, body));
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private Reply pass(HttpExchange exchange, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(Loopback.url(port) + exchange.getRequestURI()))
            .POST(HttpRequest.BodyPublishers.ofString(body));
    for (String header : List.of("Authorization", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(header, List.of())
          .forEach(
              value -> request.header(header, value.equals("ApiKey " + API_KEY) ? login : value));
    }
    HttpResponse<String> response =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(response.statusCode(), response.body());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}

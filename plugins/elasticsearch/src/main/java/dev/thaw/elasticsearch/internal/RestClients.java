package dev.thaw.elasticsearch.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.flink.configuration.Configuration;
import org.apache.http.Header;
import org.apache.http.HttpHost;
import org.apache.http.impl.nio.reactor.IOReactorConfig;
import org.apache.http.message.BasicHeader;
import org.apache.http.ssl.SSLContexts;
import org.elasticsearch.client.RestClient;
import org.elasticsearch.client.RestClientBuilder;

/** Sets Elastic's client up from the options. */
final class RestClients {
  private RestClients() {}

  static RestClient open(Configuration options) throws IOException {
    Optional<String> caFile = options.getOptional(ElasticsearchOptions.CA_FILE);
    SSLContext tls = caFile.isPresent() ? trusting(caFile.get()) : null;
    int timeout = (int) options.get(ElasticsearchOptions.SOCKET_TIMEOUT).toMillis();
    RestClientBuilder client =
        RestClient.builder(
                options.get(ElasticsearchOptions.HOSTS).stream()
                    .map(HttpHost::create)
                    .toArray(HttpHost[]::new))
            .setRequestConfigCallback(
                request ->
                    request.setConnectTimeout(Math.min(timeout, 10_000)).setSocketTimeout(timeout))
            .setHttpClientConfigCallback(
                http -> {
                  http.setDefaultIOReactorConfig(
                      IOReactorConfig.custom().setIoThreadCount(1).setSoKeepAlive(true).build());
                  return tls == null ? http : http.setSSLContext(tls);
                });
    authorization(options)
        .ifPresent(
            value ->
                client.setDefaultHeaders(new Header[] {new BasicHeader("Authorization", value)}));
    return client.build();
  }

  private static Optional<String> authorization(Configuration options) {
    return options
        .getOptional(ElasticsearchOptions.USERNAME)
        .map(user -> user + ":" + options.get(ElasticsearchOptions.PASSWORD))
        .map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)))
        .or(() -> options.getOptional(ElasticsearchOptions.API_KEY).map(key -> "ApiKey " + key));
  }

  private static SSLContext trusting(String file) throws IOException {
    try (InputStream pem = Files.newInputStream(Path.of(file))) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        trusted.setCertificateEntry("ca-" + trusted.size(), certificate);
      }
      if (trusted.size() == 0) {
        throw new IOException("It holds no certificate");
      }
      return SSLContexts.custom().loadTrustMaterial(trusted, null).build();
    } catch (IOException | GeneralSecurityException e) {
      throw new IOException(
          "Cannot use 'ca-file' "
              + file
              + ". It must be a PEM file of certificates, on every TaskManager.",
          e);
    }
  }
}

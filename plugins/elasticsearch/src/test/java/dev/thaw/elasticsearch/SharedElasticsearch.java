package dev.thaw.elasticsearch;

import dev.thaw.servers.Elasticsearch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One Elasticsearch for all tests in a JVM, since it is slow to start. */
final class SharedElasticsearch implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Elasticsearch.class;
  }

  @Override
  public Elasticsearch resolveParameter(ParameterContext parameter, ExtensionContext context) {
    ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
    if (store.get(Elasticsearch.class) == null) {
      try {
        // The store closes it after the last test.
        store.put(
            Elasticsearch.class, Elasticsearch.start(Path.of(System.getProperty("thaw.root"))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return store.get(Elasticsearch.class, Elasticsearch.class);
  }
}

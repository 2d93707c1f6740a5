package dev.thaw.testing;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.layout.PatternLayout;

/** Collects what is logged under some names, down to debug level, until it is closed. */
public final class Logs implements AutoCloseable {
  private final StringWriter text = new StringWriter();
  private final LoggerContext context = LoggerContext.getContext(false);
  private final List<String> names;

  public Logs(String... names) {
    this.names = List.of(names);
    Appender appender =
        WriterAppender.createAppender(
            PatternLayout.createDefaultLayout(), null, text, "logs", false, true);
    appender.start();
    for (String name : names) {
      LoggerConfig logger = new LoggerConfig(name, Level.DEBUG, false);
      logger.addAppender(appender, null, null);
      context.getConfiguration().addLogger(name, logger);
    }
    context.updateLoggers();
  }

  public static String traceOf(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  public String text() {
    return text.toString();
  }

  @Override
  public void close() {
    names.forEach(context.getConfiguration()::removeLogger);
    context.updateLoggers();
  }
}

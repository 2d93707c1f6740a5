package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.Spelling;
import dev.thaw.internal.base.option.Secrets;
import dev.thaw.internal.metastore.type.CatalogType;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root command: the options that all commands share, and the reporting of failures. */
@Command(
    name = "thaw",
    description = "Apache Iceberg tables that stream in both directions with Apache Flink.",
    mixinStandardHelpOptions = true,
    subcommands = {
      DemoCommand.class,
      SqlCommand.class,
      LoadCommand.class,
      TablesCommand.class,
      DescribeCommand.class,
      StatusCommand.class,
      LogCommand.class,
      ScanCommand.class,
      DiffCommand.class,
      TailCommand.class,
      CommandLine.HelpCommand.class
    },
    scope = ScopeType.INHERIT,
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  thaw demo                   see changes flow through a table",
      "  thaw sql                    open a SQL shell on ./warehouse",
      "  thaw load orders a.csv      make a table from a file",
      "  thaw status shop.orders     check on a table",
      "  thaw tail --help            the options and examples of one command"
    },
    usageHelpWidth = 100)
public final class ThawCommand {
  static final int FAILED = 1;
  static final int BAD_USAGE = 2;
  static final int INTERRUPTED = 130;
  static final int PIPE_CLOSED = 141;

  private final Streams streams;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Add the stack trace to a failure.")
  boolean verbose;

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The folder of databases. Default: ./warehouse.")
  @Nullable String warehouse;

  private final Map<String, String> catalog = new LinkedHashMap<>();

  private ThawCommand(Streams streams) {
    this.streams = streams;
  }

  @Option(
      names = "--catalog",
      paramLabel = "KEY=VALUE",
      scope = ScopeType.INHERIT,
      description = "An option of CREATE CATALOG. Repeatable.")
  void addCatalogOptions(Map<String, String> options) {
    catalog.putAll(options);
  }

  /** Runs a command line and returns its exit status. */
  public static int run(Streams streams, String... args) {
    ThawCommand thaw = new ThawCommand(streams);
    StringWriter help = new StringWriter();
    Help.Ansi ansi = streams.out().screen().isColoured() ? Help.Ansi.ON : Help.Ansi.OFF;
    CommandLine line =
        new CommandLine(thaw)
            .registerConverter(Format.class, Format::parse)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setColorScheme(Help.defaultColorScheme(ansi))
            .setOut(new PrintWriter(help))
            .setErr(streams.err())
            .setParameterExceptionHandler((e, given) -> thaw.reportUsage(e))
            .setExecutionExceptionHandler((e, command, parsed) -> thaw.report(e));
    String release = ThawCommand.class.getPackage().getImplementationVersion();
    String version = "thaw " + Objects.toString(release, "(unpackaged)");
    line.getCommandSpec().version(version);
    line.getSubcommands().values().forEach(command -> command.getCommandSpec().version(version));
    try {
      int status = line.execute(args.length == 0 ? new String[] {"--help"} : args);
      if (status == 0) {
        streams.out().write(help.toString());
        streams.out().flush();
      }
      return status;
    } catch (RuntimeException | OutOfMemoryError | LinkageError | StackOverflowError e) {
      return thaw.report(e);
    }
  }

  Streams streams() {
    return streams;
  }

  /** The options of the catalog, without its {@code type}. */
  Map<String, String> catalogOptions() {
    Map<String, String> options = new LinkedHashMap<>(catalog);
    options.remove("type", "thaw");
    if (options.containsKey("type")) {
      throw new InvalidInputException(
          "The catalog's 'type' is always 'thaw'. Choose its kind with --catalog"
              + " catalog-type=KIND.");
    }
    if (warehouse != null && options.containsKey("warehouse")) {
      throw new InvalidInputException(
          "Both --warehouse and --catalog name a warehouse. Leave one out.");
    }
    // A REST catalog has a warehouse of its own.
    if (warehouse != null || CatalogType.of(options).warehouseIsFolder()) {
      options.putIfAbsent("warehouse", warehouse == null ? "warehouse" : warehouse);
    }
    return options;
  }

  /** Reports a failure, and returns its exit status. */
  int report(Throwable failure) {
    return report("", failure);
  }

  int report(String where, Throwable failure) {
    if (failure instanceof Output.ClosedException) {
      return PIPE_CLOSED;
    } else if (failure instanceof InterruptedException) {
      return INTERRUPTED;
    }
    printError(where + Secrets.hide(FailureMessages.describe(failure), catalog));
    if (verbose) {
      streams.err().print(Secrets.hide(ExceptionUtils.getStackTrace(failure), catalog));
    }
    streams.err().flush();
    return FAILED;
  }

  /** Prints a line on standard error, with secrets masked. */
  void note(String line) {
    streams.err().println(Text.withoutControls(Secrets.hide(line, catalog)));
    streams.err().flush();
  }

  /** Prints a suggestion after a failure. */
  void suggest(String meant) {
    note("  Did you mean " + meant + "?");
  }

  private void printError(String message) {
    streams.err().println(streams.out().screen().styled(Screen.Style.RED, "thaw: ") + message);
  }

  private int reportUsage(ParameterException e) {
    printError(Secrets.hide(String.valueOf(e.getMessage())));
    CommandLine.Model.CommandSpec command = e.getCommandLine().getCommandSpec();
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      String typed = unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
      Collection<String> known =
          typed.startsWith("-")
              ? command.optionsMap().keySet().stream()
                  .filter(name -> name.startsWith("--"))
                  .toList()
              : command.subcommands().keySet();
      Stream<String> completions =
          known.stream().filter(name -> typed.length() > 2 && name.startsWith(typed)).sorted();
      Spelling.likely(typed, known).or(completions::findFirst).ifPresent(this::suggest);
    }
    note("See '" + command.qualifiedName() + " --help'.");
    return BAD_USAGE;
  }
}

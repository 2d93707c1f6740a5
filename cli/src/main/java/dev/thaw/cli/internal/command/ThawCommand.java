package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Format;
import dev.thaw.cli.internal.output.Output;
import dev.thaw.cli.internal.output.Screen;
import dev.thaw.cli.internal.output.Text;
import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sql.internal.option.Spelling;
import dev.thaw.internal.base.option.CatalogType;
import dev.thaw.internal.base.option.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The options that all commands share, and how a command's end becomes an exit status. */
@Command(
    name = "thaw",
    description = "Apache Iceberg tables that stream in both directions with Apache Flink.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  thaw demo                   see changes flow through a table",
      "  thaw sql                    open a SQL shell on ./warehouse",
      "  thaw describe shop.orders   check on a table",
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
    CommandLine line =
        new CommandLine(thaw)
            .addSubcommand(new DemoCommand(thaw))
            .addSubcommand(new SqlCommand(thaw))
            .addSubcommand(new DescribeCommand(thaw))
            .addSubcommand(new LogCommand(thaw))
            .addSubcommand(new ScanCommand(thaw))
            .addSubcommand(new DiffCommand(thaw))
            .addSubcommand(new TailCommand(thaw))
            .addSubcommand(new CommandLine.HelpCommand())
            .registerConverter(Format.class, ThawCommand::format)
            .setExpandAtFiles(false)
            .setColorScheme(
                CommandLine.Help.defaultColorScheme(
                    streams.out().screen().isColoured()
                        ? CommandLine.Help.Ansi.ON
                        : CommandLine.Help.Ansi.OFF))
            .setOut(new PrintWriter(help))
            .setErr(streams.err())
            .setParameterExceptionHandler((e, given) -> thaw.reportUsage(e))
            .setExecutionExceptionHandler((e, command, parsed) -> thaw.report(e));
    String version =
        "thaw "
            + Objects.toString(
                ThawCommand.class.getPackage().getImplementationVersion(), "(unpackaged)");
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
    if (warehouse != null || CatalogType.of(options) != CatalogType.REST) {
      options.putIfAbsent("warehouse", warehouse == null ? "warehouse" : warehouse);
    }
    return options;
  }

  /** Tells the user of a failure, and returns the exit status for it. */
  int report(Throwable failure) {
    return report("", failure);
  }

  int report(String where, Throwable failure) {
    if (failure instanceof Output.ClosedException) {
      return PIPE_CLOSED;
    } else if (failure instanceof InterruptedException) {
      return INTERRUPTED;
    }
    streams
        .err()
        .println(failureMark() + where + Secrets.hide(FailureMessages.describe(failure), catalog));
    if (verbose) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      streams.err().print(Secrets.hide(trace.toString(), catalog));
    }
    streams.err().flush();
    return FAILED;
  }

  /** A line for the user, which stays off standard output. */
  void note(String line) {
    streams.err().println(Text.withoutControls(Secrets.hide(line, catalog)));
    streams.err().flush();
  }

  /** Follows the report of a failure. */
  void suggest(String meant) {
    streams.err().println("  Did you mean " + Text.withoutControls(meant) + "?");
    streams.err().flush();
  }

  private String failureMark() {
    return streams.out().screen().paint(Screen.Ink.RED, "thaw: ");
  }

  private int reportUsage(ParameterException e) {
    streams.err().println(failureMark() + Secrets.hide(String.valueOf(e.getMessage())));
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      String typed = unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "");
      CommandLine.Model.CommandSpec command = e.getCommandLine().getCommandSpec();
      Set<String> known =
          typed.startsWith("-")
              ? command.optionsMap().keySet().stream()
                  .filter(name -> name.startsWith("--"))
                  .collect(Collectors.toSet())
              : command.subcommands().keySet();
      Spelling.likely(typed, known)
          .or(
              () ->
                  known.stream()
                      .filter(name -> typed.length() > 2 && name.startsWith(typed))
                      .sorted()
                      .findFirst())
          .ifPresent(this::suggest);
    }
    streams
        .err()
        .println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return BAD_USAGE;
  }

  private static Format format(String name) {
    return Arrays.stream(Format.values())
        .filter(format -> format.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + name + "' is not one of " + Arrays.toString(Format.values())));
  }
}

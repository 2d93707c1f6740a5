package dev.thaw.cli.internal.command;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that {@code diff} and {@code tail} share. */
final class ChangeOptions {
  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description = "Pair old and new rows by these columns. Default: the primary key.")
  List<String> key = new ArrayList<>();

  @Option(
      names = "--columns",
      paramLabel = "COLUMN",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      description = "Compare and print only these columns.")
  List<String> columns = new ArrayList<>();
}

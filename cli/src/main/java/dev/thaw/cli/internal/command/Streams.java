package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.output.Output;
import java.io.InputStream;
import java.io.PrintWriter;

/**
 * The standard streams of a command.
 *
 * @param terminal whether a person types the input
 * @param ownsProcess whether the command may take over signals, logging and {@code System.out}
 */
public record Streams(
    InputStream in, Output out, PrintWriter err, boolean terminal, boolean ownsProcess) {}

package dev.thaw.flink.sink.internal.statement;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.edit.Replaced;
import dev.thaw.internal.edit.Statement;
import java.io.Serializable;

/** What the tasks of a statement need, as settled when its job was built. */
public record StatementSetup(
    TableLoader loader, Statement statement, Replaced replaced, OptionValues options)
    implements Serializable {}

package dev.thaw.flink.sql.internal.procedure;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.sink.internal.statement.EditingWriter;
import dev.thaw.flink.sql.internal.merge.MergeStatement;
import dev.thaw.flink.sql.internal.syntax.Tokens;
import dev.thaw.internal.operation.edit.RowActions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * {@code merge_into}. Flink does not let a procedure use its session, so the statement runs in a
 * new one with the same settings and this catalog.
 */
public record MergeInto(ProcedureTables tables, org.apache.flink.table.catalog.Catalog catalog)
    implements CheckedProcedure {

  @ProcedureHint(
      output = @DataTypeHint("ROW<inserted_rows BIGINT, updated_rows BIGINT, deleted_rows BIGINT>"))
  public Row[] call(
      ProcedureContext context,
      @ArgumentHint(name = "statement") @Nullable String statement,
      @ArgumentHint(name = "setup", isOptional = true) @Nullable String setup)
      throws InterruptedException, ExecutionException {
    CatalogManager caller = tables.session();
    MergeStatement merge = MergeStatement.parse(Arguments.required("statement", statement));
    if (merge.table().size() < 2) {
      throw new InvalidInputException(
          "merge_into runs in a new session, without the current database. Name the table with its"
              + " database, as in MERGE INTO db."
              + merge.table().get(0)
              + ".");
    }
    Configuration settings =
        Configuration.fromMap(context.getExecutionEnvironment().getConfiguration().toMap());
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    TableEnvironment session =
        TableEnvironment.create(
            EnvironmentSettings.newInstance()
                .withConfiguration(settings)
                .withBuiltInCatalogName("thaw-built-in")
                .build());
    session.registerCatalog(tables.catalogName(), catalog);
    session.useCatalog(tables.catalogName());
    session.useDatabase(merge.table().get(merge.table().size() - 2));
    for (String definition : statementsOf(setup == null ? "" : setup)) {
      session.executeSql(definition).await();
    }
    refuseHiddenTables(caller, session, new Tokens(requireNonNull(statement)));
    JobClient job = merge.start(session).getJobClient().orElseThrow();
    try {
      Map<String, Object> counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
      return new Row[] {
        Row.of(
            Stream.of(RowActions.Effect.INSERT, RowActions.Effect.UPDATE, RowActions.Effect.DELETE)
                .map(effect -> counts.getOrDefault(EditingWriter.accumulatorOf(effect), 0L))
                .toArray())
      };
    } catch (InterruptedException e) {
      CompletableFuture<Void> unused = job.cancel();
      throw e;
    }
  }

  /**
   * The new session lacks the caller's temporary tables, and would read stored tables of the same
   * names instead.
   */
  private static void refuseHiddenTables(
      CatalogManager caller, TableEnvironment session, Tokens statement) {
    Set<String> hidden = new TreeSet<>(caller.listTemporaryTables());
    hidden.retainAll(List.of(session.listTables()));
    hidden.removeAll(List.of(session.listTemporaryTables()));
    for (int i = 0; i < statement.size(); i++) {
      statement.seek(i);
      String name = statement.isName(i) ? statement.name("a name") : "";
      if (hidden.contains(name)) {
        throw new InvalidInputException(
            "'"
                + name
                + "' is a temporary table or view of the session, which a procedure cannot read,"
                + " and also a stored table. Declare it again in `setup`, or drop it.");
      }
    }
  }

  private static List<String> statementsOf(String script) {
    List<String> statements = new ArrayList<>();
    Tokens tokens = new Tokens(script);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i <= tokens.size(); i++) {
      if (i < tokens.size() && !tokens.has(i, ";")) {
        text.append(String.join("", tokens.gapBefore(i))).append(tokens.text(i));
      } else if (!text.isEmpty()) {
        statements.add(text + String.join("", tokens.gapBefore(i)));
        text.setLength(0);
      }
    }
    return statements;
  }
}

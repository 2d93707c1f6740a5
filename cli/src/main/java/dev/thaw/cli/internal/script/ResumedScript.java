package dev.thaw.cli.internal.script;

import static java.util.Objects.requireNonNull;

import dev.thaw.cli.internal.resume.CheckpointFolder;
import dev.thaw.cli.internal.resume.ResumableJob;
import dev.thaw.cli.internal.script.Effect.Kind;
import dev.thaw.cli.internal.script.ScriptLog.Begun;
import dev.thaw.cli.internal.sql.Execution;
import dev.thaw.cli.internal.sql.ScriptStatement;
import dev.thaw.cli.internal.sql.SqlSession;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Takes a script's statements in order. It runs session statements again, skips those that have
 * finished, and goes on with the one that was cut off.
 */
public final class ResumedScript {
  private static final String NEW_FOLDER =
      "To run the whole script again, use a new --checkpoints folder.";

  private final Path folder;
  private final SqlSession session;
  private final Consumer<String> notes;
  private final ScriptLog log;
  private final ResumableJob job;
  private final Fingerprints fingerprints;
  private final LostObjects lost = new LostObjects();
  private final String wayOut;

  /** How many statements with a lasting effect have been skipped or run. */
  private int position;

  private boolean hasRunAny;

  /**
   * @param notes takes the lines that tell the user what was skipped
   */
  public ResumedScript(
      CheckpointFolder folder,
      SqlSession session,
      Map<String, String> catalogOptions,
      Consumer<String> notes)
      throws IOException {
    this.folder = folder.path();
    this.session = session;
    this.notes = notes;
    this.log = new ScriptLog(folder);
    this.fingerprints = new Fingerprints(catalogOptions);
    this.wayOut =
        ("To run the unfinished statement from its beginning, first undo what it has written, and"
                + " delete %s. To skip it, delete that file, and remove it from the script.")
            .formatted(log.begunFile());
    this.job = new ResumableJob(folder, wayOut);
  }

  /**
   * Runs the next statement, unless an earlier run has.
   *
   * @param finish prints a started statement's output, and waits for its end
   */
  public void run(ScriptStatement statement, ThrowingConsumer<Execution, Exception> finish)
      throws Exception {
    Effect effect = Effect.of(statement.sql(), session.catalogs());
    switch (effect.kind()) {
      case SETTING, NAMESPACE, TEMPORARY_OBJECT -> runForSession(statement, effect, finish);
      case QUERY -> {
        if (!isCatchingUp()) {
          lost.check(statement.sql());
          execute(statement, false, finish);
        }
      }
      default -> {
        String fingerprint = fingerprints.of(statement.sql(), effect);
        if (position == log.finished().size()) {
          runOnce(statement, effect, fingerprint, finish);
        } else if (!log.finished().get(position).equals(fingerprint)) {
          throw changed(
              "Undo the change: only statements that have yet to run may change. " + NEW_FOLDER);
        }
        position++;
      }
    }
  }

  /** Whether an earlier run got further than this statement. */
  private boolean isCatchingUp() {
    Begun begun = log.begun();
    return position < log.finished().size() || (begun != null && !begun.mayChange());
  }

  private void runForSession(
      ScriptStatement statement, Effect effect, ThrowingConsumer<Execution, Exception> finish)
      throws Exception {
    fingerprints.add(statement.sql(), effect);
    try {
      if (lost.admits(statement.sql(), effect)) {
        execute(statement, false, finish);
      }
    } catch (RuntimeException e) {
      if (!isCatchingUp() || !lost.add(statement.sql(), effect, e)) {
        throw e;
      }
    }
  }

  private void runOnce(
      ScriptStatement statement,
      Effect effect,
      String fingerprint,
      ThrowingConsumer<Execution, Exception> finish)
      throws Exception {
    if (effect.kind() == Kind.NEW_TABLE && requireNonNull(effect.object()).isInOtherCatalog()) {
      throw new UnsupportedFeatureException(
          "With --checkpoints, CREATE TABLE ... AS needs a Thaw catalog, where a later run can tell"
              + " how far it got. Use CREATE TABLE, and then INSERT.");
    }
    Begun begun = log.begun();
    if (begun != null && !begun.fingerprint().equals(fingerprint)) {
      if (!begun.mayChange()) {
        throw changed("Undo the change to go on with the statement that has begun. " + wayOut);
      }
      begun = null;
    }
    hasRunAny = true;
    if (begun != null && (job.hasFinished() || hasTakenEffect(effect, begun))) {
      notes.accept("Line " + statement.line() + " had taken effect when the last run ended.");
    } else {
      lost.check(statement.sql());
      boolean fillsOwnTable = begun != null && hasCreatedTable(effect, begun);
      if (begun == null || (effect.kind() == Kind.NEW_TABLE && !fillsOwnTable)) {
        job.forget();
      } else if (!begun.mayChange()) {
        notes.accept("Going on at line " + statement.line() + ".");
      }
      String witness = fillsOwnTable ? CatalogObject.ABSENT : effect.witness();
      log.begin(fingerprint, witness, false);
      if (effect.isRemoval()) {
        // An earlier job has committed nothing, and must not answer for a run without a job.
        job.forget();
      }
      try {
        execute(statement, fillsOwnTable, finish);
      } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
        allowChangeIfNoEffect(effect, fingerprint, witness, e);
        throw e;
      }
    }
    log.finish(fingerprint);
    job.forget();
  }

  private void execute(
      ScriptStatement statement, boolean tableExists, ThrowingConsumer<Execution, Exception> finish)
      throws Exception {
    try (Execution execution = session.resume(statement, job, tableExists);
        Closeable ignored = job.recordCheckpoints()) {
      try {
        finish.accept(execution);
      } catch (InterruptedException e) {
        execution.stop(job);
        throw e;
      }
    }
  }

  /** Judges a statement that may run no job by what has become of its object. */
  private boolean hasTakenEffect(Effect effect, Begun begun) throws IOException {
    boolean isWrite = effect.kind() == Kind.WRITE;
    if (effect.isRemoval() && job.hasStarted()) {
      // This run may need no job, and would then not look for the earlier one's commit.
      Boolean committed = job.hasCommittedTo(effect.table());
      if (committed == null && !begun.mayChange()) {
        throw effectUnknown();
      }
      return Boolean.TRUE.equals(committed);
    } else if (begun.mayChange()
        || effect.kind() == Kind.NEW_TABLE
        || (isWrite && !effect.isRemoval())) {
      return false;
    } else if (begun.witness() != null && begun.witness().equals(effect.witness())) {
      return false;
    } else if (isWrite
        || effect.kind() == Kind.UNRECORDED
        || (effect.kind() == Kind.DROP && !CatalogObject.ABSENT.equals(effect.witness()))) {
      throw effectUnknown();
    }
    return true;
  }

  private InvalidInputException effectUnknown() {
    return new InvalidInputException(
        "This statement was cut off, and nothing records whether it took effect. Check its table. "
            + wayOut);
  }

  /** A failed CREATE TABLE … AS drops its table, but a killed or stopped one leaves it. */
  private boolean hasCreatedTable(Effect effect, Begun begun) throws IOException {
    TableMetadata table =
        effect.kind() == Kind.NEW_TABLE ? requireNonNull(effect.object()).table() : null;
    if (table == null || begun.mayChange() || !CatalogObject.ABSENT.equals(begun.witness())) {
      return false;
    }
    return table.history().snapshots().isEmpty() || job.hasWrittenTo(String.valueOf(table.uuid()));
  }

  /** Lets the user correct a statement that has failed without a trace. */
  private void allowChangeIfNoEffect(
      Effect effect, String fingerprint, @Nullable String witness, Throwable failure) {
    try {
      boolean mayHaveRemoved = effect.isRemoval() && !job.hasStarted() && mayFollowCommit(failure);
      boolean jobDecides = effect.kind() == Kind.WRITE && !mayHaveRemoved;
      boolean noEffect =
          jobDecides ? job.hasLeftNothing() : witness != null && witness.equals(effect.witness());
      if (noEffect) {
        log.begin(fingerprint, witness, true);
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(ResumedScript.class).warn("The statement's effect is unknown", e);
    }
  }

  private static boolean mayFollowCommit(Throwable failure) {
    return Thread.currentThread().isInterrupted()
        || ExceptionUtils.findThrowable(failure, CommitUnknownException.class).isPresent()
        || ExceptionUtils.findThrowable(failure, InterruptedException.class).isPresent();
  }

  private InvalidInputException changed(String advice) {
    return new InvalidInputException(
        ("This is not the statement that ran here with --checkpoints %s. It has changed, or so has"
                + " the warehouse, or a SET, USE, catalog or temporary table before it. %s")
            .formatted(folder, advice));
  }

  /** Call it after the script's last statement. */
  public void end() {
    if (isCatchingUp()) {
      throw new InvalidInputException(
          "The script ends before the statements that have run with --checkpoints %s. Put them back. %s"
              .formatted(folder, NEW_FOLDER));
    } else if (!hasRunAny && position > 0) {
      notes.accept("The script had run to its end, so nothing was written. " + NEW_FOLDER);
    }
  }
}

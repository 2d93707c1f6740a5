package dev.thaw.simulation;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.store.FolderStore;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.simulation.Trace.Event;
import dev.thaw.table.Table;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** One process, from its start to its end or crash. Each of its calls may go wrong. */
final class Node {
  /** A swap is where the races are, so it goes wrong most often. */
  enum Kind {
    READ(1),
    WRITE(4),
    SWAP(40);

    private final int weight;

    Kind(int weight) {
      this.weight = weight;
    }
  }

  static final int MAX_SKEW_MILLIS = 2_000;

  private final World world;
  private final Random random;
  private final String name;
  private final double faultRate;
  private final long skewMillis;
  private Runnable onHang = () -> {};
  private Model.Intent intent;
  private long busySince;
  private boolean faulted;
  private boolean dead;

  Node(World world, String name, boolean spared) {
    this.world = world;
    this.random = world.random();
    this.name = name;
    this.faultRate = spared ? 0 : world.scenario().faultRate();
    this.skewMillis = random.nextInt(4) == 0 ? random.nextInt(MAX_SKEW_MILLIS) : 0;
  }

  Table open() {
    Storage storage = new NodeStorage(world, this);
    MetadataStore store =
        world.scenario().inFolder()
            ? new FolderStore(storage, World.LOCATION)
            : new PointerStore(world, this, storage);
    TableHandle handle =
        new TableHandle("t", store, storage, requireNonNull(store.load(null)), OtherTables.NONE);
    handle.useClock(() -> Instant.ofEpochMilli(now()));
    return TableAccess.table(handle);
  }

  long now() {
    return world.scheduler().now() + skewMillis;
  }

  void onHang(Runnable action) {
    onHang = action;
  }

  /** What the next commit of this process does to the rows; null for nothing. */
  void intend(Model.Intent next) {
    intent = next;
  }

  Model.Intent intent() {
    return intent;
  }

  boolean isDead() {
    return dead;
  }

  /** Whether a call has failed during the last {@link #attempt}. */
  boolean hasFaulted() {
    return faulted;
  }

  void note(Event event, Object subject) {
    world.trace().add(name, event, "", subject);
  }

  /** Returns what the work failed with, or null if it completed or the process crashed. */
  ThawException attempt(Runnable work) {
    faulted = false;
    busySince = world.beginWork();
    try {
      work.run();
      return null;
    } catch (Scheduler.Killed e) {
      if (!dead) {
        throw e;
      }
      return null;
    } catch (ThawException e) {
      note(e instanceof CommitUnknownException ? Event.UNKNOWN_OUTCOME : Event.FAILED_CALL, e);
      return e;
    } finally {
      intent = null;
      world.endWork(busySince);
    }
  }

  /** Makes a call, or throws {@code failure} before it, after it, or while it is under way. */
  <T> T call(
      Kind kind, String what, String subject, Supplier<T> effect, Supplier<ThawException> failure) {
    if (dead) {
      throw new Scheduler.Killed();
    }
    dawdle(kind);
    Event fault = random.nextDouble() < faultRate * kind.weight ? fault(kind) : Event.CALL;
    world.trace().add(name, fault, what, subject);
    switch (fault) {
      case CALL, HANG -> {
        boolean early = fault == Event.HANG && random.nextBoolean();
        hangIf(early);
        T result = effect.get();
        hangIf(fault == Event.HANG && !early);
        return result;
      }
      case CRASH -> {
        if (kind != Kind.READ && random.nextBoolean()) {
          landLate(effect);
        }
        dead = true;
        throw new Scheduler.Killed();
      }
      case LATE_CALL -> landLate(effect);
      case LOST_REPLY -> {
        var unused = effect.get();
        hangIf(random.nextBoolean());
      }
      default -> {}
    }
    faulted = true;
    throw failure.get();
  }

  private Event fault(Kind kind) {
    List<Event> faults =
        kind == Kind.READ
            ? List.of(Event.FAILED_CALL, Event.HANG, Event.HANG, Event.HANG, Event.CRASH)
            : List.of(
                Event.FAILED_CALL,
                Event.LOST_REPLY,
                Event.LOST_REPLY,
                Event.LATE_CALL,
                Event.HANG,
                Event.CRASH);
    return world.anyOf(faults);
  }

  private void dawdle(Kind kind) {
    if (random.nextInt(100) < kind.weight) {
      world.scheduler().pause(random.nextInt(400));
    }
  }

  private void hangIf(boolean hangs) {
    if (hangs) {
      onHang.run();
      world.scheduler().pause(500 + random.nextInt(8_000));
    }
  }

  private void landLate(Supplier<?> effect) {
    world.landLate(busySince, effect);
  }
}

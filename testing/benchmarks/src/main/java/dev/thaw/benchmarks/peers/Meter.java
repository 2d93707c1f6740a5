package dev.thaw.benchmarks.peers;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;

/** The wall time, CPU time and heap of this whole process, from the meter's creation on. */
final class Meter {
  private final OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private final long startNanos = System.nanoTime();
  private final long startCpuNanos = system.getProcessCpuTime();
  private final AtomicLong peakHeap = new AtomicLong();

  Meter() {
    List<String> heapPools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getName)
            .toList();
    NotificationListener listener =
        (notification, unused) -> {
          CompositeData data = (CompositeData) notification.getUserData();
          Map<String, MemoryUsage> after =
              GarbageCollectionNotificationInfo.from(data).getGcInfo().getMemoryUsageAfterGc();
          long used = heapPools.stream().map(after::get).mapToLong(MemoryUsage::getUsed).sum();
          peakHeap.accumulateAndGet(used, Math::max);
        };
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector).addNotificationListener(listener, null, null);
    }
  }

  Map<Figure, Double> read() {
    Map<Figure, Double> figures = new EnumMap<>(Figure.class);
    figures.put(Figure.WALL_SECONDS, (System.nanoTime() - startNanos) / 1e9);
    figures.put(Figure.CPU_SECONDS, (system.getProcessCpuTime() - startCpuNanos) / 1e9);
    // A short step may end before the first collection.
    System.gc();
    peakHeap.accumulateAndGet(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(), Math::max);
    figures.put(Figure.HEAP_MEGABYTES, peakHeap.get() / 1e6);
    return figures;
  }
}

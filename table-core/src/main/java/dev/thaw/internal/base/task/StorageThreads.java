package dev.thaw.internal.base.task;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The executor that all of Thaw's own storages share. Its threads end when they are idle. */
public final class StorageThreads {
  public static final int COUNT = 64;
  public static final ExecutorService SHARED = create();

  private StorageThreads() {}

  private static ExecutorService create() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            COUNT, COUNT, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), StorageThreads::thread);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private static Thread thread(Runnable work) {
    Thread thread = new Thread(null, work, "Thaw storage request", 0, false);
    thread.setContextClassLoader(StorageThreads.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }
}

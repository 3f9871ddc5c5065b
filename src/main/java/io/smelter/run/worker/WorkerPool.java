package io.smelter.run.worker;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.warehouse.Warehouse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;
import org.quartz.impl.SchedulerRepository;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Supplies the worker threads, and is the only class that knows Quartz. A trigger carries no work: it wakes a worker,
 * which asks the control tables for some. With the clustered store, it wakes one in whichever replica has a free
 * thread.
 */
final class WorkerPool {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);
    private static final int SECONDS_TO_STOP = 5;
    private static final String NAME = "smelter";
    private static final JobKey WORK = JobKey.jobKey("work");

    /** Wraps the workers' loop, because the job store needs a named class. */
    public record Work(Runnable work) implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            work.run();
        }
    }

    private final Scheduler scheduler;

    /** Creates the pool. If a {@code cluster} is given, the triggers are stored in it and shared by all replicas. */
    WorkerPool(String instance, int threads, @Nullable Warehouse cluster, Runnable work) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "org.quartz.scheduler.instanceName",
                NAME,
                "org.quartz.scheduler.instanceId",
                instance,
                "org.quartz.scheduler.makeSchedulerThreadDaemon",
                "true",
                "org.quartz.threadPool.threadCount",
                String.valueOf(threads),
                "org.quartz.threadPool.threadNamePrefix",
                "worker",
                "org.quartz.threadPool.makeThreadsDaemons",
                "true"));
        if (cluster != null) {
            DBConnectionManager.getInstance().addConnectionProvider(instance, new PoolProvider(cluster.dataSource()));
            settings.putAll(clustered(
                    instance, cluster.dialect().capabilities().quartzDelegate().orElseThrow()));
        }
        try {
            // Quartz keeps one scheduler of a name per JVM, and every replica must use the same name.
            synchronized (WorkerPool.class) {
                scheduler = new StdSchedulerFactory(settings).getScheduler();
                SchedulerRepository.getInstance().remove(NAME);
            }
            scheduler.setJobFactory((bundle, owner) -> new Work(work));
            scheduler.addJob(
                    JobBuilder.newJob(Work.class)
                            .withIdentity(WORK)
                            .storeDurably()
                            .build(),
                    true);
        } catch (SchedulerException e) {
            throw failure(e);
        }
    }

    private static Map<String, String> clustered(String dataSource, String delegate) {
        return Map.of(
                "org.quartz.jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX",
                "org.quartz.jobStore.driverDelegateClass", delegate,
                "org.quartz.jobStore.lockHandler.class", "org.quartz.impl.jdbcjobstore.UpdateLockRowSemaphore",
                "org.quartz.jobStore.dataSource", dataSource,
                "org.quartz.jobStore.tablePrefix", "etl.QRTZ_",
                "org.quartz.jobStore.isClustered", "true",
                "org.quartz.jobStore.useProperties", "true",
                "org.quartz.jobStore.acquireTriggersWithinLock", "true",
                "org.quartz.jobStore.dbRetryInterval", "2000",
                "org.quartz.scheduler.idleWaitTime", "1000");
    }

    void start() {
        try {
            scheduler.start();
        } catch (SchedulerException e) {
            throw failure(e);
        }
    }

    void wake() {
        try {
            scheduler.scheduleJob(
                    TriggerBuilder.newTrigger().forJob(WORK).startNow().build());
        } catch (SchedulerException e) {
            throw failure(e);
        }
    }

    /**
     * Stops the threads. Waiting for idle ones costs half a second, so it is done only for the clustered store, to
     * which they still write. The wait is bounded, because they retry for ever while the database is unreachable.
     */
    void close(boolean workersAreIdle) {
        CompletableFuture.runAsync(() -> shutDown(workersAreIdle))
                .completeOnTimeout(null, SECONDS_TO_STOP, TimeUnit.SECONDS)
                .join();
    }

    private void shutDown(boolean workersAreIdle) {
        try {
            scheduler.shutdown(workersAreIdle && scheduler.getMetaData().isJobStoreClustered());
        } catch (SchedulerException e) {
            LOG.warn("The scheduler did not stop cleanly", e);
        }
    }

    private static Failure failure(SchedulerException e) {
        return new Failure(ErrorCode.UNAVAILABLE.with("The scheduler failed: {}", e.getMessage()), e);
    }

    private record PoolProvider(DataSource pool) implements ConnectionProvider {
        @Override
        public Connection getConnection() throws SQLException {
            try {
                return pool.getConnection();
            } catch (SQLException e) {
                // Quartz interrupts its threads to stop them, and would then log the pool's refusal as an error.
                if (Thread.interrupted()) {
                    return pool.getConnection();
                }
                throw e;
            }
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }
}

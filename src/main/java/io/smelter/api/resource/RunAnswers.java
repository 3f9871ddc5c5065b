package io.smelter.api.resource;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smelter.app.Runs;
import io.smelter.control.history.Run;
import io.smelter.error.Failure;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Builds the answer to a request that starts a run. */
record RunAnswers(Runs runs) {

    static Response queued(Run run) {
        return response(202, run);
    }

    CompletionStage<Response> whenFinished(long id, CompletableFuture<Void> finished, Duration timeout) {
        return finished.completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .thenApplyAsync(ended -> outcome(id), Infrastructure.getDefaultWorkerPool());
    }

    private Response outcome(long id) {
        try {
            Run run = runs.get(id);
            return response(!run.status().isFinished() ? 504 : run.status().isSuccess() ? 200 : 424, run);
        } catch (Failure e) {
            throw new Failure(
                    e.code().with("Run {} was started, but its state cannot be read. {}", id, e.message()), e);
        }
    }

    private static Response response(int status, Run run) {
        return Response.status(status)
                .header("Location", "/api/runs/" + run.id())
                .entity(run)
                .build();
    }
}

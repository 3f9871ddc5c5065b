# The parameters, bodies, answers and examples that the operations in io.smelter.api refer to.
openapi: 3.1.0
info:
  title: Smelter
  version: "1"
  description: >-
    Loads a data warehouse from a folder of SQL and YAML files. Start with `POST /api/runs?wait=30m`.
    Lists are `{"items": […], "next": …}`, where `next` is the path of the next page. Errors are RFC 9457 problems.
tags:
  - {name: Runs, description: "Start loads, follow them and retry them."}
  - {name: Tables, description: "Definitions, lineage, rows and rejects."}
  - {name: Service, description: "Who is calling, and metrics."}
security: [{token: []}]
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "A secret from `SMELTER_TOKENS`. A service without tokens needs none."}

  parameters:
    id:
      {name: id, in: path, required: true, description: The run's id., schema: {type: integer, format: int64}, example: 1}
    layer:
      {name: layer, in: path, required: true, description: A layer of the project., schema: {type: string}, example: bronze}
    table:
      name: table
      in: path
      required: true
      description: "`layer.name`, in any letter case."
      schema: {type: string}
      example: bronze.crm_cust_info
    wait:
      name: wait
      in: query
      description: Answer when the run ends, or after this long (`90s`, `30m`, `2h`; `24h` at most).
      schema: {type: string, pattern: "^[0-9]+(ms|s|m|h)$"}
      example: 30m
    format:
      name: format
      in: query
      description: In place of `Accept`. CSV and Parquet hold all the rows, and take no `offset` or `limit`.
      schema: {type: string, enum: [json, csv, parquet]}
    downstream:
      {name: downstream, in: query, description: Also load what depends on the table., schema: {type: boolean, default: false}}
    force:
      {name: force, in: query, description: Lets the run empty or shrink a table., schema: {type: boolean, default: false}}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat gives the same run and loads nothing, unless the rows were not loaded. With another body, 409.
      schema: {type: string, minLength: 1, maxLength: 255}
    runKey:
      name: Idempotency-Key
      in: header
      description: A repeat gives the same run, whatever became of it. With other options, 409.
      schema: {type: string, minLength: 1, maxLength: 255}
    limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: {type: integer, minimum: 1, maximum: 10000, default: 100}
    offset:
      {name: offset, in: query, description: How many items to skip., schema: {type: integer, format: int64, minimum: 0}}
    before:
      {name: before, in: query, description: Only runs with a lower id., schema: {type: integer, format: int64}}
    status:
      name: status
      in: query
      description: Only runs with this status.
      schema: {type: string, enum: [queued, running, succeeded, failed, cancelled]}
    trigger:
      {name: trigger, in: query, description: "Only runs started by this: `api`, `cli`, `push`, `retry` or `schedule`.", schema: {type: string}}
    withTable:
      {name: table, in: query, description: Only runs with a step for this table., schema: {type: string}}
    run:
      {name: run, in: query, description: "A run's id. Default: the table's latest load.", schema: {type: integer, format: int64}}

  requestBodies:
    Selection:
      required: false
      content:
        application/json:
          schema: {$ref: "#/components/schemas/RunOptions"}
          examples:
            everything: {summary: Everything, value: {}}
            selection: {summary: The dimensions and all that they read, value: {select: ["gold.dim_*"], upstream: true}}
            params: {summary: With a param, value: {params: {batch_date: "2026-01-31"}}}
            reconcile: {summary: Load what the cursors missed, value: {reconcile: true}}
            compare: {summary: Compare with the sources and change nothing, value: {fullRefresh: true, dryRun: true}}
    Options:
      description: A run's options, except `select`.
      required: false
      content:
        application/json:
          schema: {$ref: "#/components/schemas/RunOptions"}
          examples:
            plain: {summary: No options, value: {}}
            downstream: {summary: With all that reads it, value: {downstream: true}}
    Data:
      description: A file, compressed or not. 2 GiB at most, unless `SMELTER_MAX_PUSH_MB` says otherwise.
      required: true
      content:
        text/csv: {schema: {type: string}, example: "id,amount\n1,19.99\n"}
        text/tab-separated-values: {schema: {type: string}}
        application/json: {schema: {type: [array, object]}, example: [{id: 1, amount: 19.99}]}
        application/x-ndjson: {schema: {type: string}, example: "{\"id\": 1, \"amount\": 19.99}\n"}
        application/vnd.apache.parquet: {schema: {type: string, format: binary}}
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
        text/html: {schema: {type: string}}
        application/zip: {schema: {type: string, format: binary}}
        multipart/form-data: {schema: {type: object, properties: {file: {type: string, format: binary}}}}
    Position:
      required: true
      content:
        application/json:
          schema: {type: object, required: [value], properties: {value: {type: [string, number], description: A value of the cursor.}}}
          example: {value: "2026-01-31T00:00:00"}
    RetryOptions:
      description: A retry keeps the options of its run, and can add `force`.
      required: false
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties: {force: {type: boolean, description: Let a load empty or shrink a table.}}
          example: {force: false}

  schemas:
    Next: {type: [string, "null"], description: The path and query of the next page; null on the last.}

  headers:
    Location: {description: The run's path., schema: {type: string}, example: /api/runs/7}

  responses:
    Queued:
      description: Without `wait`. The run is queued; poll its `Location`.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Run"}
          examples: {run: {$ref: "#/components/examples/QueuedRun"}}
    Succeeded:
      description: With `wait`. The run succeeded.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Run"}
          examples: {run: {$ref: "#/components/examples/SucceededRun"}}
    Failed:
      description: With `wait`. The run failed or was cancelled, and its `error` says why.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Run"}
          examples: {run: {$ref: "#/components/examples/FailedRun"}}
    StillGoing:
      description: With `wait`. The time is up, and the run goes on.
      headers: {Location: {$ref: "#/components/headers/Location"}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Run"}
          examples: {run: {$ref: "#/components/examples/QueuedRun"}}
    Run:
      description: The run, whatever its status.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Run"}
          examples: {example: {$ref: "#/components/examples/SucceededRun"}}
    Runs:
      description: A page of runs.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
              next: {$ref: "#/components/schemas/Next"}
          examples: {example: {$ref: "#/components/examples/Runs"}}
    Schedules:
      description: All the schedules.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/ScheduleView"}}
              next: {$ref: "#/components/schemas/Next"}
          example:
            items:
              - name: nightly
                cron: 0 2 * * *
                timezone: Europe/Berlin
                request: {select: [gold], upstream: true}
                enabled: true
                next: ["2026-02-01T01:00:00Z", "2026-02-02T01:00:00Z"]
                lastRun: {id: 7, status: succeeded}
    Plan:
      description: The plan.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Explanation"}
          examples: {example: {$ref: "#/components/examples/Plan"}}
    Table:
      description: The table.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TableView"}
          examples: {example: {$ref: "#/components/examples/Table"}}
    Tables:
      description: All the tables.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/TableView"}}
              next: {$ref: "#/components/schemas/Next"}
          examples: {example: {$ref: "#/components/examples/Tables"}}
    Project:
      description: The project's outline.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ProjectView"}
          example:
            layers: [bronze, silver]
            groups: []
            tables: [bronze.orders, silver.orders]
            params: [{name: batch_date, type: date, defaultValue: today}]
    Loads:
      description: A page of loads.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/PastLoad"}}
              next: {$ref: "#/components/schemas/Next"}
          example:
            items: [{runId: 7, status: succeeded, startedAt: "2026-01-31T02:00:00.130Z", durationMs: 41, rows: {read: 9, inserted: 9}}]
            next: /api/tables/bronze.orders/loads?limit=1&before=7
    Rows:
      description: A page of rows, or a file of them all.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {type: object}}
              next: {$ref: "#/components/schemas/Next"}
          examples: {example: {$ref: "#/components/examples/Rows"}}
        text/csv: {schema: {type: string}, example: "id,amount\r\n1,19.99\r\n"}
        application/vnd.apache.parquet: {schema: {type: string, format: binary}, example: PAR1…}
    Rejects:
      description: A page of rejects, or a file of them all.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Reject"}}
              next: {$ref: "#/components/schemas/Next"}
          examples: {example: {$ref: "#/components/examples/Rejects"}}
        text/csv: {schema: {type: string}, example: "runId,file,line,column,value,reason,row\r\n"}
        application/vnd.apache.parquet: {schema: {type: string, format: binary}, example: PAR1…}
    Watermark:
      description: The watermark, as it now stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Watermark"}
          example:
            table: bronze.orders
            cursor: modified_at
            type: timestamp
            value: "2026-01-31T01:58:07.263"
            moves: [{from: null, to: "2026-01-31T01:58:07.263", runId: 7, movedBy: null, movedAt: "2026-01-31T02:00:00.130Z"}]
    Metrics:
      description: The metrics.
      content:
        text/plain: {schema: {type: string}, example: "smelter_runs_queued 0.0\n"}
    Caller:
      description: The caller.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Caller"}
          example: {name: nightly, role: operator}
    Problem:
      description: >-
        400 a malformed request, 401 no valid token, 403 too low a role or a foreign `Host` or `Origin`,
        404 no such run, layer or table, 409 a conflict with a run, a table or a key,
        413 a body over its limit, 415 a push in no known format, 422 an invalid project, 429 a full queue,
        502 the warehouse refused a statement, 503 it is out of reach or the service is stopping.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example:
            type: "about:blank"
            title: Bad Request
            status: 400
            code: INVALID_REQUEST
            detail: "Unknown field 'selcet'. Did you mean 'select'?"

  examples:
    QueuedRun:
      value:
        id: 7
        status: queued
        trigger: api
        request: {select: [bronze.orders], upstream: false, downstream: false, params: {}, force: false}
        queuedAt: "2026-01-31T02:00:00.120Z"
        steps: [{table: bronze.orders, status: queued}]
    SucceededRun:
      value:
        id: 7
        status: succeeded
        trigger: api
        request: {select: [bronze.orders], upstream: false, downstream: false, params: {}, force: false}
        queuedAt: "2026-01-31T02:00:00.120Z"
        startedAt: "2026-01-31T02:00:00.130Z"
        finishedAt: "2026-01-31T02:00:00.180Z"
        durationMs: 50
        steps:
          - table: bronze.orders
            status: succeeded
            durationMs: 41
            rows: {read: 9, inserted: 8, updated: 0, unchanged: 0, deleted: 0, superseded: 0, filtered: 1, rejected: 0, missing: 0}
            warnings: []
    FailedRun:
      value:
        id: 8
        status: failed
        trigger: api
        error: "bronze.orders: No file matches orders.csv."
        errorCode: FILE_NOT_FOUND
        steps:
          - {table: bronze.orders, status: failed, error: No file matches orders.csv., errorCode: FILE_NOT_FOUND}
          - {table: silver.orders, status: skipped, after: [bronze.orders]}
    Runs:
      value:
        items: [{id: 8, status: failed, trigger: api, durationMs: 38, stepCounts: {failed: 1, skipped: 1}}]
        next: /api/runs?limit=1&before=8
    Plan:
      value:
        params: {batch_date: "2026-01-31"}
        steps:
          - {table: bronze.orders, source: file, write: replace, after: [], reason: upstream of silver.orders, reads: everything}
          - {table: silver.orders, source: model, write: replace, after: [bronze.orders], reason: selected, reads: everything}
    Tables:
      value:
        items:
          - name: bronze.orders
            layer: bronze
            file: bronze/orders.yaml
            upstream: []
            downstream: [silver.orders]
            status: succeeded
            lastLoad: {runId: 7, loadId: 3, loadedAt: "2026-01-31T02:00:00.170Z"}
            rowCount: 8
    Table:
      value:
        name: bronze.orders
        layer: bronze
        file: bronze/orders.yaml
        write: replace
        key: [id]
        rowCount: 8
        definition: "source: {file: orders.csv}\nkey: [id]\ncolumns: {id: int, amount: \"decimal(12,2)\"}\n"
        columns: [{name: id, type: int}, {name: amount, type: "decimal(12,2)"}]
    Rows:
      value:
        items: [{id: 1, amount: 19.99, _loaded_at: "2026-01-31T02:00:00.17", _load_id: 3}]
        next: /api/tables/bronze.orders/rows?limit=1&offset=1
    Rejects:
      value:
        items:
          - runId: 9
            file: orders.csv
            line: 3
            column: amount
            value: ten
            reason: is not a valid decimal(12,2)
            row: {id: "2", amount: ten}

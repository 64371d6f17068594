openapi: 3.1.0
info:
  title: rtfarm status port
  version: "1"
  description: >-
    Reads and drives an rtmaster. Times are Unix seconds. Every GET also answers HEAD. A body needs a Content-Length.
    Later versions may add fields and routes, and will not change or remove these. A request whose `Rtfarm-State-Id`
    header is not the farm's `state_id` is refused with 409.
  license: {name: MIT, identifier: MIT}
servers:
  - url: http://127.0.0.1:7480
security: [{}, {bearer: []}]

paths:
  /:
    get:
      operationId: getDashboard
      summary: The dashboard
      responses:
        "200": {$ref: "#/components/responses/Page"}
        "401": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Error"}
  /assets/{name}:
    get:
      operationId: getAsset
      summary: One of the dashboard's own files, whose names may change
      parameters: [{$ref: "#/components/parameters/name"}]
      responses:
        "200":
          description: The file.
          content: {text/javascript: {}, text/css: {}, text/html: {}, image/svg+xml: {}, application/yaml: {},
                    application/zip: {}}
        default: {$ref: "#/components/responses/Error"}
  /rtfarm-blender.zip:
    get:
      operationId: getBlenderAddon
      summary: The add-on for Blender, of this master's release
      responses:
        "200": {description: To install from disk., content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Error"}
  /login:
    get:
      operationId: logIn
      summary: Trades the token for a cookie, which stands in for the bearer header
      security: []
      parameters: [{name: token, in: query, description: The token or the whole login link., schema: {type: string}}]
      responses:
        "303": {description: On to the dashboard., content: {text/plain: {}}}
        "401": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Error"}
  /logout:
    post:
      operationId: logOut
      summary: Clears the cookie
      security: []
      responses:
        "200": {description: The browser is logged out., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the master takes jobs
      security: []
      responses:
        "200": {description: It does., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Counters and gauges
      responses:
        "200": {description: Prometheus text., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This description
      responses:
        "200": {description: OpenAPI 3.1., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/farm:
    get:
      operationId: getFarm
      summary: The master, and totals of jobs and workers
      responses:
        "200":
          description: The farm.
          content: {application/json: {schema: {$ref: "#/components/schemas/Farm"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/throughput:
    get:
      operationId: getThroughput
      summary: The farm's pace in each of the last seconds
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 600, default: 600}}]
      responses:
        "200":
          description: The newest samples, oldest first.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Sample"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/uploads:
    get:
      operationId: getUploadLimits
      summary: Whether this master takes uploads, and how large
      responses:
        "200":
          description: The limits.
          content: {application/json: {schema: {$ref: "#/components/schemas/UploadLimits"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: listUpload
      summary: Lists an upload's files, and learns which the master lacks; repeat it to resume
      requestBody:
        required: true
        description: At most 16 MiB.
        content: {application/json: {schema: {$ref: "#/components/schemas/FileList"}}}
      responses:
        "200":
          description: Room is set aside. The same paths and contents always give the same id.
          content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/uploads/{sha256}:
    parameters: [{$ref: "#/components/parameters/sha256"}]
    get:
      operationId: getUpload
      summary: The files of the upload with this id
      responses:
        "200":
          description: In the order of their paths.
          content: {application/json: {schema: {$ref: "#/components/schemas/FileList"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/files/{sha256}:
    parameters: [{$ref: "#/components/parameters/sha256"}]
    put:
      operationId: putPiece
      summary: Sends the next piece of a file that an upload lists
      parameters:
        - name: offset
          in: query
          description: Where the piece starts, which must be what the master has `received`; or else 409.
          schema: {type: integer, minimum: 0, default: 0}
      requestBody: {required: true, description: At most `piece_bytes_max`., content: {application/octet-stream: {}}}
      responses:
        "200":
          description: The file is whole once this is its size. A wrong hash is 400, and drops all its pieces.
          content:
            application/json:
              schema: {type: object, required: [received], properties: {received: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/checks:
    post:
      operationId: checkUpload
      summary: Reads an upload as a job would, and queues nothing
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody: &order
        required: true
        description: At most 1 MiB.
        content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
      responses:
        "200":
          description: It can be rendered.
          content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
        "202": {$ref: "#/components/responses/Reading"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs:
    post:
      operationId: submitJob
      summary: Makes a job of an upload, or of an earlier job's stored scene
      parameters: [{$ref: "#/components/parameters/wait"}]
      requestBody: *order
      responses:
        "200":
          description: This very request has made its job before.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        "201":
          description: The job is on disk.
          headers: {Location: {required: true, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        "202": {$ref: "#/components/responses/Reading"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listJobs
      summary: A page of jobs
      parameters:
        - name: state
          in: query
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/JobState"}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Newest first, each with its first few images.
          headers:
            X-Total-Count: {description: Jobs in the chosen states., required: true, schema: {type: integer}}
            Link: {description: The next page if there is one., schema: {type: string}}
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Job"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJob
      summary: One job, with a page of its images
      parameters: [{$ref: "#/components/parameters/offset"}, {$ref: "#/components/parameters/limit"}]
      responses: &job
        "200":
          description: The job. After an action, the change is on disk.
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeJob
      summary: Removes a job that has ended, with its images
      responses:
        "200":
          description: What went.
          content: {application/json: {schema: {$ref: "#/components/schemas/Removal"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/logs:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobLogs
      summary: What happened to the job
      parameters: [{$ref: "#/components/parameters/offset"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200":
          description: Oldest first.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/stats:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobStats
      summary: Rays and time, by stage and by worker
      responses:
        "200":
          description: The figures so far.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/source:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobSource
      summary: What the job was made from, in order to render it again
      responses:
        "200":
          description: A job from rtctl has only a null `upload`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/archive:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getJobArchive
      summary: The job's finished files, in frame order; 409 until there is one
      responses:
        "200":
          description: >-
            An uncompressed zip file, with ZIP64 where needed. It ends short of its length if a file turns out to be
            damaged or removed.
          headers:
            Content-Disposition:
              description: "`job-ID.zip`, after `partial-` if the job has unfinished images."
              required: true
              schema: {type: string}
          content: {application/zip: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/pause:
    parameters: [{$ref: "#/components/parameters/id"}]
    post: {operationId: pauseJob, summary: Stops work on the job and keeps its tiles, responses: *job}
  /api/v1/jobs/{id}/resume:
    parameters: [{$ref: "#/components/parameters/id"}]
    post: {operationId: resumeJob, summary: Goes on with a paused job, responses: *job}
  /api/v1/jobs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post: {operationId: cancelJob, summary: Ends the job and keeps its tiles for a retry, responses: *job}
  /api/v1/jobs/{id}/retry:
    parameters: [{$ref: "#/components/parameters/id"}]
    post: {operationId: retryJob, summary: Restarts a failed or cancelled job from its finished tiles, responses: *job}
  /api/v1/jobs/{id}/priority:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: setJobPriority
      summary: Sets the priority; higher goes first
      parameters:
        - {name: value, in: query, required: true, schema: {type: integer, minimum: -1000000, maximum: 1000000}}
      responses: *job
  /api/v1/jobs/{id}/images/{name}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/name"}]
    get:
      operationId: getImage
      summary: The finished file; 409 until it is finished
      parameters:
        - name: partial
          in: query
          description: Answer for an unfinished image too, with the picture so far, black where tiles are missing.
          schema: {type: integer, enum: [0, 1], default: 0}
      responses:
        "200":
          description: The file, in the format that its name gives.
          headers:
            ETag: {description: The SHA-256 of a finished file., schema: {type: string}}
            Content-Disposition:
              description: The image's name, after `partial-` if it is not finished.
              required: true
              schema: {type: string}
          content:
            image/png: {}
            image/bmp: {}
            image/x-portable-pixmap: {}
            image/x-portable-floatmap: {}
            image/x-exr: {}
            image/vnd.radiance: {}
            application/octet-stream: {}
        "304": {description: If-None-Match holds the ETag.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/images/{name}/preview:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/name"}]
    get:
      operationId: getPreview
      summary: The image as a PNG to look at, in any format and state, coarse pass included
      parameters:
        - name: size
          in: query
          description: The most pixels on a side. An unfinished image has at most 960; none has over 36 million in all.
          schema: {type: integer, minimum: 1, maximum: 65536, default: 960}
      responses:
        "200": {description: Transparent where nothing is rendered yet., content: {image/png: {}}}
        "304": {description: If-None-Match holds the ETag of a finished frame's preview.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/images/{name}/tiles:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/name"}]
    get:
      operationId: getTiles
      summary: Who rendered each tile of the image's frame, and what it cost
      responses:
        "200":
          description: The tile map.
          content: {application/json: {schema: {$ref: "#/components/schemas/Tiles"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/workers:
    get:
      operationId: listWorkers
      summary: The connected workers
      responses: &workers
        "200":
          description: The workers. After an action, those of that name.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Worker"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/workers/{name}/drain:
    parameters: [{$ref: "#/components/parameters/name"}]
    post: {operationId: drainWorker, summary: Gives the workers of this name no more work, responses: *workers}
  /api/v1/workers/{name}/undrain:
    parameters: [{$ref: "#/components/parameters/name"}]
    post: {operationId: undrainWorker, summary: Gives them work again, responses: *workers}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The token from `rtctl token`, needed where the farm has a key."}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
    name: {name: name, in: path, required: true, schema: {type: string, minLength: 1, maxLength: 255}}
    sha256: {name: sha256, in: path, required: true, schema: {$ref: "#/components/schemas/Hash"}}
    wait:
      name: wait
      in: query
      description: About how many seconds to wait for the outcome before answering 202.
      schema: {type: integer, minimum: 0, maximum: 20, default: 20}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, maximum: 2147483647, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
  responses:
    Page: {description: A page for a browser., content: {text/html: {}}}
    Reading:
      description: The scene is still being read. Send the same request again.
      content:
        application/json: {schema: {type: object, required: [state], properties: {state: {const: reading}}}}
    Error:
      description: >-
        400 a bad value or scene, or a picture too large for the master's memory; 401 no token or a wrong one; 403 a
        foreign Host or Origin, or another user of a machine whose farm has no key; 404 no such job, image, worker,
        upload or path; 405 another method; 409 not in the job's state, a file or piece missing, or another state
        folder; 411 no Content-Length; 413 past a limit; 501 this master takes no uploads; 503 busy, or the disk fails;
        507 no room.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              received: {type: integer, description: Of the file whose piece was refused.}
              scenes: &scenes
                type: array
                items: {type: string}
                description: Those that were named, or else the one that was chosen.
              choices: &choices
                type: array
                items: {type: string}
                description: Up to 200 scenes, models and sequences of the upload, the likeliest first.
              environments: &environments
                type: array
                items: {type: string}
                description: Up to 200 .hdr and .exr files of the upload.
  schemas:
    Hash: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
    Path:
      type: string
      description: >-
        Relative, with `/`, of at most 1024 bytes in 32 parts, none of them empty, `.` or `..`. A zip file acts as a
        folder, as in `shot.zip/fox.glb`.
    UploadLimits:
      type: object
      required: [refusal, bytes_max, files_max, piece_bytes_max]
      properties:
        refusal: {type: [string, "null"], description: Why this master takes no uploads.}
        bytes_max: {type: integer, description: Of all uploads together.}
        files_max: {type: integer, description: "Of one, with its folders."}
        piece_bytes_max: {type: integer}
    FileList:
      type: object
      required: [files]
      properties:
        files:
          type: array
          minItems: 1
          items:
            type: object
            required: [path, sha256, size]
            properties:
              path: {$ref: "#/components/schemas/Path"}
              sha256: {$ref: "#/components/schemas/Hash"}
              size: {type: integer, minimum: 0}
    Upload:
      type: object
      required: [id, missing, piece_bytes_max]
      properties:
        id: {$ref: "#/components/schemas/Hash"}
        missing:
          type: array
          items:
            type: object
            required: [sha256, size, received]
            properties: {sha256: {$ref: "#/components/schemas/Hash"}, size: {type: integer}, received: {type: integer}}
        piece_bytes_max: {type: integer}
    Order:
      type: object
      description: Give `upload` or, for a job only, `from_job`. Null counts as absent, and any other key is refused.
      properties:
        request_id:
          type: string
          minLength: 8
          maxLength: 64
          description: Random, and needed for a job. Requests that agree in this and all else make one job.
        upload: {$ref: "#/components/schemas/Hash"}
        from_job: {type: integer, description: "Its frames as stored, whether it came from an upload or from rtctl."}
        scenes:
          type: array
          maxItems: 10000
          items: {$ref: "#/components/schemas/Path"}
          description: Files, folders, or sequences with `#` for each number. By default, the first of `choices`.
        warnings: {type: array, maxItems: 10000, items: {type: string}, description: To keep with the job.}
        options: {$ref: "#/components/schemas/Options"}
    Options:
      type: object
      description: >-
        The flags of `rtctl submit`, with `_` for `-`. With `from_job`, those marked `x-needs-files` are refused.
      properties:
        name: {type: string}
        priority: {type: integer}
        replace: {type: integer}
        resolution: {type: string}
        samples: {type: integer}
        draft: {type: boolean}
        denoise: {type: boolean}
        noise: {type: number}
        seed: {type: integer}
        frames: {type: string}
        region: {type: string}
        fov: {type: number}
        format: {type: string}
        aov: {type: string}
        multilayer: {type: boolean}
        bit_depth: {type: integer}
        tonemap: {type: string}
        exposure: {type: number}
        transparent: {type: boolean, x-needs-files: true}
        lut: {$ref: "#/components/schemas/Path", x-needs-files: true}
        lut_input: {type: string, x-needs-files: true}
        environment: {$ref: "#/components/schemas/Path", x-needs-files: true}
        environment_rotation: {type: number, x-needs-files: true}
        environment_strength: {type: number, x-needs-files: true}
        environment_hidden: {type: boolean, x-needs-files: true}
        no_floor: {type: boolean, x-needs-files: true}
        shadow_catcher: {type: boolean, x-needs-files: true}
        camera: {type: string, x-needs-files: true}
        animate: {type: boolean, x-needs-files: true}
        clip: {type: string, x-needs-files: true}
        time: {type: number, x-needs-files: true}
        fps: {type: number, x-needs-files: true}
        loop: {type: boolean, x-needs-files: true}
        shutter: {type: number, x-needs-files: true}
        orbit: {type: integer, x-needs-files: true}
        look_from: {type: string, x-needs-files: true}
        look_at: {type: string, x-needs-files: true}
        up: {type: string, x-needs-files: true}
        integrator: {type: string, x-needs-files: true}
        name_by_file: {type: boolean, x-needs-files: true}
        variant: {type: string, x-needs-files: true}
        allow_missing: {type: boolean, x-needs-files: true}
        strict: {type: boolean, x-needs-files: true}
    Source:
      type: object
      required: [upload]
      properties:
        upload: {type: [string, "null"], description: Null if the master does not have the files.}
        options: {$ref: "#/components/schemas/Options"}
        scenes: *scenes
        choices: *choices
        environments: *environments
    Check:
      type: object
      required: [warnings, choices, environments, report]
      properties:
        warnings: {type: array, items: {type: string}, description: The first 100.}
        scenes: {type: array, items: {type: string}, description: "The one that was chosen, if none was named."}
        choices: *choices
        environments: *environments
        report:
          description: What `rtctl check --json --no-estimate` prints, with `frame_count` and 100 frames at most.
    JobState: {type: string, enum: [queued, running, paused, done, failed, cancelled]}
    Job:
      type: object
      required: [id, name, state, progress, eta_s, error, waiting, priority, submitted_at, started_at, ended_at,
                 elapsed_s, frame_count, frames_done, first_frame_number, last_frame_number, image_count, images_done,
                 tile_count, tiles_done, rays, worker_count, warning_count, warnings, images]
      properties:
        id: {type: integer}
        name: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        progress: {type: number, minimum: 0, maximum: 1}
        eta_s: {type: [number, "null"], description: Seconds left; null while unknown.}
        error: {type: [string, "null"], description: Why the job failed.}
        waiting: {type: [string, "null"], description: Why the job does not move.}
        priority: {type: integer}
        submitted_at: {type: number}
        started_at: {type: [number, "null"]}
        ended_at: {type: [number, "null"]}
        elapsed_s: &elapsed {type: number, description: "Time spent running: not paused, ended or with no master."}
        frame_count: {type: integer}
        frames_done: {type: integer}
        first_frame_number: {type: integer}
        last_frame_number: {type: integer}
        fps: {type: [number, "null"], description: Of its first frame.}
        draft: {type: boolean, description: Its images have `_draft` in their names.}
        image_count: {type: integer, description: Of the whole job; `images` holds a page of them.}
        images_done: {type: integer}
        tile_count: {type: integer}
        tiles_done: {type: integer}
        rays: {type: integer}
        worker_count: {type: integer, description: Workers on the job now.}
        warning_count: {type: integer}
        warnings:
          type: array
          items: {type: string}
          description: What was amiss in the scene. The first 100; in a list of jobs, the first 4.
        images: {type: array, items: {$ref: "#/components/schemas/Image"}}
    Image:
      type: object
      required: [name, frame, frame_number, channel, width, height, done, progress, bytes, sha256]
      properties:
        name: {type: string}
        frame: {type: integer, description: "Its frame's place in the job, from 0. A frame may have several images."}
        frame_number: {type: integer, description: "That frame's own number, such as 1001."}
        channel: {type: string, description: "`color`, or a pass: `depth`, `normal`, `albedo` or `id`."}
        width: {type: integer}
        height: {type: integer}
        done: {type: boolean}
        progress: {type: number, minimum: 0, maximum: 1}
        bytes: {type: [integer, "null"]}
        sha256: {type: [string, "null"]}
    Worker:
      type: object
      required: [id, name, address, state, phase, threads, isa, job, frame, frame_number, tiles_done, rays,
                 rays_per_s, scene_bytes_received, connected_at]
      properties:
        id: {type: integer}
        name: {type: string}
        address: {type: string}
        state: {type: string, enum: [idle, busy, draining, drained, stalled]}
        phase: {type: string, enum: [idle, fetching, loading, building, tracing, denoising]}
        threads: {type: integer}
        isa: {type: string}
        can_denoise: {type: boolean}
        job: {type: [integer, "null"]}
        frame: {type: [integer, "null"]}
        frame_number: {type: [integer, "null"]}
        tiles_done: {type: integer}
        rays: {type: integer}
        rays_per_s: {type: number}
        scene_bytes_received: {type: integer}
        connected_at: {type: number}
    Event:
      type: object
      required: [time, level, worker, message]
      properties:
        time: {type: number}
        level: {type: string, enum: [info, warning, error]}
        worker: {type: [string, "null"]}
        message: {type: string}
    Stats:
      type: object
      required: [id, tiles, rays, thread_s, wall_s, elapsed_s, stages, workers]
      properties:
        id: {type: integer}
        tiles: {type: integer}
        rays: {type: integer}
        thread_s: {type: number, description: Tracing time summed over threads.}
        wall_s: {type: number, description: From the job's start to its end or to now.}
        elapsed_s: *elapsed
        stages:
          type: object
          required: [fetch_s, load_s, build_s, trace_s, assemble_s]
          properties:
            fetch_s: {type: number}
            load_s: {type: number}
            build_s: {type: number}
            trace_s: {type: number}
            assemble_s: {type: number}
        workers:
          type: array
          items:
            type: object
            required: [name, tiles, rays, thread_s, fetch_s, load_s, build_s, trace_s]
            properties:
              name: {type: string}
              tiles: {type: integer}
              rays: {type: integer}
              thread_s: {type: number}
              fetch_s: {type: number}
              load_s: {type: number}
              build_s: {type: number}
              trace_s: {type: number}
    Tiles:
      type: object
      description: The last three arrays go over the tiles row by row. Past 16384 tiles, neighbours are merged.
      required: [frame, frame_number, width, height, tile_side, columns, rows, workers, state, worker, cost_us]
      properties:
        frame: {type: integer}
        frame_number: {type: integer}
        width: {type: integer}
        height: {type: integer}
        tile_side: {type: integer}
        columns: {type: integer}
        rows: {type: integer}
        workers: {type: array, items: {type: string}}
        state: {type: array, items: {type: integer, enum: [0, 1, 2]}, description: "Queued, leased, done."}
        worker: {type: array, items: {type: integer}, description: "An index into `workers`, or -1."}
        cost_us: {type: array, items: {type: number}, description: Thread time in microseconds.}
    Removal:
      type: object
      required: [jobs_removed, bytes_freed]
      properties:
        jobs_removed: {type: integer}
        bytes_freed: {type: integer}
    Sample:
      type: object
      required: [time, rays_per_s, tiles_per_s, worker_count, busy_worker_count]
      properties:
        time: {type: number}
        rays_per_s: {type: number}
        tiles_per_s: {type: number}
        worker_count: {type: integer}
        busy_worker_count: {type: integer}
    Farm:
      type: object
      required: [version, renderer_revision, state_id, run_id, address, keyed, started_at, store_error, worker_count,
                 thread_count, rays_per_s, jobs]
      properties:
        version: {type: string}
        renderer_revision: {type: integer}
        state_id: {type: string, description: Names the state folder. Job ids hold within it.}
        run_id: {type: string, description: Names this run of the master. Worker ids hold within it.}
        address: {type: string, description: Where the master listens for workers and rtctl.}
        keyed: {type: boolean}
        started_at: {type: number}
        store_error: {type: [string, "null"], description: Set while writes to the state folder fail.}
        worker_count: {type: integer}
        thread_count: {type: integer}
        rays_per_s: {type: number}
        jobs:
          type: object
          required: [queued, running, paused, done, failed, cancelled]
          properties:
            queued: {type: integer}
            running: {type: integer}
            paused: {type: integer}
            done: {type: integer}
            failed: {type: integer}
            cancelled: {type: integer}

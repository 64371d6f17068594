/* proto/messages/messages.h: all that workers and clients say to the master, and it to them.
 *
 * One message is one frame of a connection (proto/net/connection.h): a msgpack array of its kind and then its fields,
 * in the order declared here. A reader ignores fields past those it knows. A hash is a SHA-256 in a bin.
 *
 * A connection is closed on a message of over 64 MiB from the master, 257 KiB from a client, or 64 KiB and a tile from
 * a worker, and on one that passes a limit below. So is one that takes 10 s over its handshake or its HELLO, or that
 * reads nothing for 30 s.
 *
 * Everyone   HELLO -> WELCOME, or BYE. The peer need not wait for WELCOME before it goes on. Another protocol version,
 *            or a worker's other renderer revision, gets a BYE with both numbers.
 *            The master sends PING when it has been quiet for MESSAGE_PING_MS, so MESSAGE_SILENCE_MS without a byte
 *            means that it is gone. It says BYE before it closes a connection for cause.
 * A file     FILE, then CHUNKs that add up to its size (none if it is empty). One file at a time in each direction;
 *            other messages may come between the chunks, so a heartbeat never waits for a mesh.
 * Worker     <- LEASE, two to four ahead, to be worked in order.  -> a TILE for each index, then LEASE_END.
 *            Tiles that take under 250 ms share a write: they wait that long at most, or for 60 KiB or another message.
 *            <- REVOKE: drop that lease at once, even in mid-tile.  -> LEASE_END, unless it was sent already.
 *            <- DENOISE, a lease of one patch (common/denoise/patches.h), then a TILE for each that touches its
 *               surroundings, row by row.  -> a PIECE for each of the patch's, row by row, then LEASE_END.
 *            Every lease gets exactly one LEASE_END, after its last TILE. Leases die with the connection.
 *            -> GET_BLOB, any number ahead.  <- a file or NO_BLOB for each, in order.
 *            -> HEARTBEAT every MESSAGE_HEARTBEAT_MS, idle or not.
 * Sharing    -> SHARE, once, before the rest of these.
 *            -> SEEK for a blob.  <- SOURCE, and another whenever the master thinks better of a peer. One that names a
 *               peer is followed by DIGESTS (digest.h), unless the blob is one chunk.  -> SEEK_END.
 *            -> SOURCE_FAILED.  <- a SOURCE for each blob that was to come from there.
 *            -> RECEIVED with each HEARTBEAT while blobs are under way, and after the last.
 *            A worker sends its source GET_BLOB, with no HELLO. A peer answers as the master does, but in whole chunks
 *            as it gets them itself, and sends PING every MESSAGE_HEARTBEAT_MS.
 * Submit     -> SUBMIT, then in any order and number:
 *              -> OFFER  <- WANT, one for each OFFER and in order.  -> a file for each wanted blob.
 *              -> WARNING, about the job as a whole.
 *              -> INPUT, a mark by which a client knows a file of the job again. The master only keeps it.
 *              -> FRAME, whose scene has been offered (its WANT need not have come yet).
 *            -> COMMIT once every wanted blob is sent.  <- ACCEPTED.
 *            A submit that fails gets BYE, at any point. Nothing is queued before COMMIT. After a lost connection,
 *            start over with the same token: that makes one job.
 * Client     One of these at a time; each may be answered with ERROR instead, which leaves the connection open.
 *            -> REQUEST  <- REPLY.
 *            -> FETCH    <- a file.
 *            -> WATCH    <- PROGRESS and files, then REPLY. */
#pragma once

#include "proto/bundle/bundle.h"
#include "proto/encoding/pack.h"

enum {
    MESSAGE_PROTOCOL_VERSION = 2,
    MESSAGE_HEARTBEAT_MS = 1000,
    MESSAGE_PING_MS = 2000,
    MESSAGE_SILENCE_MS = 10000,
    MESSAGE_CHUNK_BYTES_MAX = 256 * 1024,
    MESSAGE_LEASE_TILES_MAX = 512,
    MESSAGE_HASHES_MAX = 4096, /* of one OFFER or WANT */
    MESSAGE_SEEKS_MAX = 1024,  /* of one worker, that have not ended */
    MESSAGE_TOKEN_BYTES = 65,
    MESSAGE_ISA_BYTES = 16,
    MESSAGE_ID_BYTES = 17,
    MESSAGE_ADDRESS_BYTES = 80,
    MESSAGE_WARNING_BYTES = 1024,
    MESSAGE_INPUT_BYTES = 65,
    MESSAGE_JOB_INPUTS_MAX = 1 << 22,
    MESSAGE_JOB_WARNINGS_MAX = 100, /* that are kept; more are only counted */
    MESSAGE_JOB_FRAMES_MAX = 100000,
    MESSAGE_PRIORITY_MAX = 1000000, /* and its negative is the least */
};

/* The numbers of all enums here travel over the wire: append, never renumber. */
enum message_kind {
    MESSAGE_HELLO,
    MESSAGE_BYE,
    MESSAGE_WELCOME,
    MESSAGE_PING, /* no fields; a client that needs long between two steps of a submit may send it too */
    MESSAGE_FILE,
    MESSAGE_CHUNK,
    MESSAGE_LEASE,
    MESSAGE_REVOKE,
    MESSAGE_TILE,
    MESSAGE_LEASE_END,
    MESSAGE_HEARTBEAT,
    MESSAGE_GET_BLOB,
    MESSAGE_NO_BLOB,
    MESSAGE_SUBMIT,
    MESSAGE_OFFER,
    MESSAGE_WANT,
    MESSAGE_FRAME,
    MESSAGE_COMMIT, /* no fields */
    MESSAGE_ACCEPTED,
    MESSAGE_REQUEST,
    MESSAGE_REPLY,
    MESSAGE_ERROR,
    MESSAGE_FETCH,
    MESSAGE_WATCH,
    MESSAGE_PROGRESS,
    MESSAGE_WARNING,
    MESSAGE_INPUT,
    MESSAGE_DENOISE,
    MESSAGE_PIECE,
    MESSAGE_SHARE,
    MESSAGE_SEEK,
    MESSAGE_SOURCE,
    MESSAGE_DIGESTS,
    MESSAGE_SEEK_END,
    MESSAGE_SOURCE_FAILED,
    MESSAGE_RECEIVED,
    MESSAGE_KIND_COUNT,
};

enum peer_role { ROLE_WORKER, ROLE_CLIENT };

/* Of a HELLO of another protocol version, only that version is decoded. BYE keeps its form in every version. */
struct message_hello {
    uint32_t protocol_version;
    uint32_t role; /* enum peer_role; a client leaves the rest zero */
    uint32_t renderer_revision;
    uint32_t thread_count;
    char name[RT_NAME_BYTES];
    char isa[MESSAGE_ISA_BYTES];
    uint64_t instance_id; /* random for each process: a worker that redials replaces its half-open connection */
    uint32_t can_denoise;
};

/* Random, as hex digits. Ids of jobs count within one state folder, and those of workers within one run. */
struct message_welcome {
    char state_id[MESSAGE_ID_BYTES]; /* the same after a restart */
    char run_id[MESSAGE_ID_BYTES];
    uint32_t is_insecure; /* the master admits everyone, so its workers may too */
};

struct message_file {
    struct hash hash;
    uint64_t size;
    char name[RT_NAME_BYTES]; /* of an image; empty for a blob */
};

/* A lease of the coarse pass is like any other, with a smaller camera. */
struct message_lease {
    uint64_t lease_id;
    uint64_t job_id;        /* for the worker's log */
    struct blob_ref scene;  /* the manifest */
    struct rt_bytes camera; /* from camera_encode */
    uint32_t tile_side;     /* see rt_tile_rect(camera.region, ...) */
    uint32_t tile_count;
    uint32_t tile_indices[MESSAGE_LEASE_TILES_MAX];
};

struct message_denoise {
    uint64_t lease_id, job_id;
    struct rt_bytes camera;
    uint32_t tile_side, patch_index;
};

/* A PIECE has the index of a piece, and the thread time of its whole patch. */
struct message_tile {
    uint64_t lease_id;
    uint32_t tile_index;
    uint32_t checksum; /* tile_checksum of the values before encoding */
    uint64_t ray_count, thread_ns;
    struct rt_bytes pixels; /* from tile_encode */
};

enum lease_outcome {
    LEASE_DONE,
    LEASE_RETURNED,      /* revoked, or the worker is leaving. Nobody is to blame */
    LEASE_UNABLE,        /* the worker's own trouble, such as a full cache disk. It is spared that job for a while */
    LEASE_CRASHED,       /* the renderer died on this lease, or its scene is missing or invalid */
    LEASE_OUT_OF_MEMORY, /* this and LEASE_CRASHED count against the job: report only the lease being worked on */
};

/* Wall time spent on this lease's behalf. The master sizes leases from trace_ns. */
struct message_stages {
    uint64_t fetch_ns, load_ns, build_ns, trace_ns;
    uint64_t pose_ns; /* bringing a scene that was held already to another moment, BVHs and all */
};

struct message_lease_end {
    uint64_t lease_id;
    uint32_t outcome; /* enum lease_outcome */
    struct message_stages stages;
    char reason[512]; /* of the last three outcomes; it may become the job's error */
};

enum worker_phase {
    PHASE_IDLE,
    PHASE_FETCHING,
    PHASE_LOADING,
    PHASE_BUILDING,
    PHASE_TRACING,
    PHASE_DENOISING,
    PHASE_COUNT
};

struct message_heartbeat {
    uint32_t phase; /* enum worker_phase */
    /* Must change while any work moves: bytes fetched, blobs loaded, BVH built, rays traced. A worker whose count
     * stands still for 8 s while it holds leases is taken for stuck, and they are revoked. */
    uint64_t work_count;
};

/* Each field is listed with the kinds that have it. */
struct message_sharing {
    uint32_t port;        /* SHARE: where the worker serves its peers; 0 if it only fetches */
    struct blob_ref blob; /* SEEK, SOURCE, DIGESTS, SEEK_END. SOURCE_FAILED: what the source lacks, or else zeros */
    uint64_t source_id;   /* SOURCE, SOURCE_FAILED: a worker's id, or 0 for the master */
    char address[MESSAGE_ADDRESS_BYTES]; /* SOURCE: a peer's numeric HOST:PORT */
    struct rt_bytes digests;             /* DIGESTS: none if the master cannot read the blob */
    uint32_t has_blob;                   /* SEEK_END */
    uint64_t received_bytes, peer_bytes; /* RECEIVED: of blobs since SHARE, in all and from peers */
};

struct message_submit {
    char token[MESSAGE_TOKEN_BYTES]; /* random text, the same for each try of one submit */
    char name[RT_NAME_BYTES];
    int64_t priority;        /* higher goes first */
    uint32_t tile_side;      /* 0 lets the master choose */
    uint64_t replace_job_id; /* cancelled once this job is accepted; 0 for none */
};

/* Offer every blob that the job needs, manifests included, once. */
struct message_hashes {
    const struct hash *hashes; /* borrowed */
    size_t count;
};

struct message_frame {
    struct blob_ref scene;
    struct rt_bytes camera; /* its outputs name the job's images, which must all differ */
};

/* Each verb is listed with the fields that it reads and the JSON of its REPLY. master/api/control.h has the shapes. */
enum request_verb {
    REQUEST_FARM,     /* -> farm */
    REQUEST_JOBS,     /* states, offset, limit -> [job], newest first, each with a few images and warnings */
    REQUEST_JOB,      /* job_id; offset, limit over its images -> job */
    REQUEST_WORKERS,  /* -> [worker] */
    REQUEST_LOGS,     /* job_id, offset, limit -> [event], oldest first */
    REQUEST_STATS,    /* job_id -> stats */
    REQUEST_TILES,    /* job_id, name of an image -> tiles */
    REQUEST_PAUSE,    /* job_id -> job, once the change is on disk; so do the next four */
    REQUEST_RESUME,   /* job_id */
    REQUEST_CANCEL,   /* job_id */
    REQUEST_RETRY,    /* job_id */
    REQUEST_PRIORITY, /* job_id, value */
    REQUEST_REMOVE,   /* job_id of a job that has ended -> removal */
    REQUEST_GC,       /* value: jobs that ended at least this many seconds ago go; -1 for the master's retention */
    REQUEST_DRAIN,    /* name of a worker -> [worker] of that name */
    REQUEST_UNDRAIN,  /* likewise */
    REQUEST_INPUTS,   /* job_id, offset, limit -> [text], as they were submitted */
    REQUEST_VERB_COUNT,
};

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_PAUSED, JOB_DONE, JOB_FAILED, JOB_CANCELLED, JOB_STATE_COUNT };

enum { REQUEST_LIMIT_DEFAULT = 1000, REQUEST_LIMIT_MAX = 10000 };

struct message_request {
    uint32_t verb; /* enum request_verb */
    uint64_t job_id;
    char name[RT_NAME_BYTES];
    int64_t value;
    uint32_t states;        /* bit n for enum job_state n; 0 for all */
    uint32_t offset, limit; /* a limit of 0 is the default; one over the most is cut to it */
};

enum fetch_form {
    FORM_FINISHED,
    FORM_SO_FAR, /* an unfinished image is sent as it is so far, not refused */
    FORM_LOOK,   /* not the image, but how it is to be shown: look_encode of proto/bundle/bundle.h */
};

struct message_fetch {
    uint64_t job_id;
    char name[RT_NAME_BYTES];
    uint32_t form; /* enum fetch_form */
};

/* PROGRESS is the job's JSON with no images or warnings: at once, and then up to five times a second.
 * The closing REPLY is the same, sent once the job has ended and all its files are sent. */
struct message_watch {
    uint64_t job_id;
    uint32_t send_images; /* sends each image as it is finished; that order never changes */
    uint32_t skip_count;  /* of images that an earlier connection delivered */
    uint32_t no_wait;     /* ends after the images that are finished already */
};

struct message {
    enum message_kind kind;
    union {
        struct message_hello hello;
        struct rt_error error; /* BYE, ERROR. RT_IO and RT_CANCELLED in a BYE are worth another try; others are not */
        struct message_welcome welcome;
        struct message_file file;
        struct rt_bytes chunk;
        struct message_lease lease;
        uint64_t lease_id; /* REVOKE */
        struct message_denoise denoise;
        struct message_tile tile; /* TILE, PIECE */
        struct message_lease_end lease_end;
        struct message_heartbeat heartbeat;
        struct {
            struct hash blob;     /* GET_BLOB, NO_BLOB */
            uint64_t blob_offset; /* GET_BLOB: where the CHUNKs start. FILE still has the whole size */
        };
        struct message_sharing sharing;
        struct message_submit submit;
        struct message_hashes blobs; /* OFFER, WANT */
        struct message_frame frame;
        char input[MESSAGE_INPUT_BYTES];
        char warning[MESSAGE_WARNING_BYTES];
        uint64_t job_id; /* ACCEPTED */
        struct message_request request;
        struct rt_bytes json; /* REPLY, PROGRESS */
        struct message_fetch fetch;
        struct message_watch watch;
    };
};

/* Appends the message, with no length in front. */
void message_encode(const struct message *message, struct rt_buffer *out);
/* Checks types, lengths and enums, and fails with RT_PROTOCOL. The message borrows from the data. */
bool message_decode(struct message *out, const void *data, size_t size, struct rt_error *err);

/* In lower case, as logs and JSON spell them. */
const char *message_kind_name(enum message_kind kind);
const char *job_state_name(enum job_state state);
const char *worker_phase_name(enum worker_phase phase);

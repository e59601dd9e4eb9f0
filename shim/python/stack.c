// A thread that is inside a HIP call cannot change its own Python frames, they keep their code objects alive,
// and the parts of those that are read here never change. So no GIL is needed. Only the end of the
// interpreter frees the frames of another thread, and then that thread's reads go through the kernel.
#include "shim/python/stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/hash.h"
#include "shim/base/memory.h"
#include "shim/python/bytecode.h"
#include "shim/python/callables.h"
#include "shim/python/lines.h"

enum { MAX_FRAMES = 64, MAX_FILE = 1024, MAX_FUNCTION = 256 };

#define NO_FRAMES ", so findings show only the frames of C"
static const char unknown_build[] = "this Python is not a CPython from 3.10 to 3.15 with a GIL" NO_FRAMES;
static const char unreadable[] = "the frames of this Python are not laid out as hiperr expects" NO_FRAMES;
static const char forbidden[] =
    "process_vm_readv is refused here, and reading Python's frames needs it" NO_FRAMES;

static struct {
  _Atomic(const void *) module;
  _Atomic(const struct python_layout *) layout; // set last
  const char *const volatile *sign_of_life;     // a variable that is NULL until the interpreter starts
  uintptr_t (*this_thread)(void);
  int (*is_finalizing)(void);
  _Atomic(const char *) complaint;
  _Atomic pthread_t main_thread; // once a walk through the kernel has proved the layout
} python;

static int minor_version(struct elf_object object) {
  const unsigned long *version = elf_address(object, "Py_Version"); // from 3.11 on
  if (version)
    return *version >> 24 == 3 ? (int)(*version >> 16 & 0xff) : 0;
  return elf_address(object, "PyIter_Send") ? 10 : 0;
}

void python_module_loaded(struct elf_object object) {
  void *this_thread = elf_address(object, "PyGILState_GetThisThreadState");
  const void *none = NULL;
  if (!this_thread || !atomic_compare_exchange_strong(&python.module, &none, object.dynamic))
    return;
  void *is_finalizing = elf_address(object, "Py_IsFinalizing");
  python.this_thread = this_thread;
  python.is_finalizing = is_finalizing ? is_finalizing : elf_address(object, "_Py_IsFinalizing");
  python.sign_of_life = elf_address(object, "Py_FileSystemDefaultEncodeErrors");
  bool is_usual = python.is_finalizing && python.sign_of_life && !elf_address(object, "_Py_DecRefShared");
  python.layout = is_usual ? python_layout(minor_version(object)) : NULL;
  python.complaint = python.layout ? NULL : unknown_build;
}

void python_module_unloaded(struct elf_object object) {
  if (object.dynamic != python.module)
    return;
  python.layout = NULL;
  python.complaint = NULL;
  python.main_thread = 0;
  python.module = NULL;
}

const char *python_complaint(void) {
  return python.complaint;
}

struct frame_walk {
  struct python_reader reader;
  int saved_errno;
  uintptr_t thread, innermost;
  size_t depth;
  struct python_place places[MAX_FRAMES];
};

static uintptr_t innermost_frame(struct python_reader *reader, uintptr_t thread) {
  const struct python_layout *layout = reader->layout;
  if (layout->thread.frame)
    return python_word(reader, thread + layout->thread.frame);
  return python_word(reader,
                     python_word(reader, thread + layout->thread.c_frame) + layout->thread.frame_in_c_frame);
}

// Negative in a frame that has not begun to run.
static int32_t position_in(struct python_reader *reader, uintptr_t frame, uintptr_t code) {
  const struct python_layout *layout = reader->layout;
  if (layout->minor == 10)
    return python_int(reader, frame + layout->frame.position);
  uintptr_t instruction = python_word(reader, frame + layout->frame.position);
  int32_t position = (int32_t)((intptr_t)(instruction - code - layout->code.instructions) / 2);
  return position < python_int(reader, code + layout->code.first_traceable) ? -1 : position;
}

static void collect_frames(struct frame_walk *walk) {
  struct python_reader *reader = &walk->reader;
  const struct python_layout *layout = reader->layout;
  uintptr_t frame = walk->innermost;
  for (int steps = 0; frame && walk->depth < MAX_FRAMES && steps < 4 * MAX_FRAMES; steps++) {
    bool is_shim =
        layout->frame.owner && python_byte(reader, frame + layout->frame.owner) >= FIRST_SHIM_OWNER;
    if (is_shim && walk->depth)
      walk->places[walk->depth - 1].is_entry = true;
    if (!is_shim) {
      uintptr_t code = python_reference(reader, frame + layout->frame.code);
      reader->failed |= reader->pid && !walk->depth && !python_has_type(reader, code, "code");
      int32_t position = position_in(reader, frame, code);
      bool is_entry =
          layout->frame.is_entry ? python_byte(reader, frame + layout->frame.is_entry) : !layout->frame.owner;
      if (position >= 0)
        walk->places[walk->depth++] = (struct python_place){frame, code, position, is_entry};
    }
    frame = python_word(reader, frame + layout->frame.caller);
  }
}

// If true, end_walk must follow. The loader lists a module before it has relocated it, so no function of an
// interpreter that has not started may be called.
static bool begin_walk(struct frame_walk *walk) {
  const struct python_layout *layout = python.layout;
  if (!layout || !*python.sign_of_life || !(walk->thread = python.this_thread()))
    return false;
  walk->saved_errno = errno;
  errno = 0;
  walk->reader =
      (struct python_reader){.layout = layout, .pid = python.main_thread == pthread_self() ? 0 : getpid()};
  walk->innermost = innermost_frame(&walk->reader, walk->thread);
  walk->depth = 0;
  return true;
}

// The thread that started the interpreter has its oldest state, and is the one that must end it.
static bool is_main_thread(struct frame_walk *walk) {
  return !python.main_thread && syscall(SYS_gettid) == walk->reader.pid &&
         !python_word(&walk->reader, walk->thread + THREAD_OLDER);
}

// Whether what has been read so far can be believed.
static bool is_sound(struct frame_walk *walk) {
  if (!walk->reader.pid)
    return !walk->reader.failed;
  if (python.is_finalizing())
    return false;
  if (walk->reader.failed)
    python.complaint = errno == EPERM || errno == ENOSYS ? forbidden : unreadable;
  return !walk->reader.failed;
}

static void end_walk(struct frame_walk *walk) {
  if (is_sound(walk) && walk->depth && is_main_thread(walk))
    python.main_thread = pthread_self();
  errno = walk->saved_errno;
}

// Addresses would not do: the code of an import or an exec is freed, and other code takes its place.
static uint64_t hash_place(struct python_reader *reader, uint64_t hash, const struct python_place *place) {
  const struct python_layout *layout = reader->layout;
  hash = python_hash(reader, hash, python_text(reader, python_word(reader, place->code + layout->code.file)));
  hash = python_hash(reader, hash, python_text(reader, python_word(reader, place->code + layout->code.name)));
  hash =
      python_hash(reader, hash, python_bytes(reader, python_word(reader, place->code + layout->code.lines)));
  uint32_t first_line = python_int(reader, place->code + layout->code.first_line);
  return hash_word(hash, (uint64_t)first_line << 32 | (uint32_t)place->position);
}

static uint64_t hash_frames(struct frame_walk *walk) {
  collect_frames(walk);
  uint64_t key = HASH_SEED;
  for (size_t i = 0; i < walk->depth; i++)
    key = hash_place(&walk->reader, key, &walk->places[i]);
  return is_sound(walk) && walk->depth ? key | 1 : 0;
}

uint64_t python_stack_key(void) {
  struct frame_walk walk;
  if (!begin_walk(&walk))
    return 0;
  uint64_t key = hash_frames(&walk);
  end_walk(&walk);
  return key;
}

static uint16_t flags_of(const struct frame_walk *walk, size_t index) {
  const struct python_place *place = &walk->places[index];
  bool returns_to_c =
      place->is_entry && (index + 1 == walk->depth || !python_calls(walk->reader.layout, place + 1, place));
  return (returns_to_c ? PYTHON_RETURNS_TO_C : 0) |
         (!index && python_calls_checked_function(walk->reader.layout, place) ? PYTHON_HAS_CHECKER : 0);
}

static void translate(struct frame_walk *walk, size_t index, struct python_translation *translation) {
  python_translate(&walk->reader, &walk->places[index], index + 1 == walk->depth, translation);
}

// Too large for the stack of a small thread.
struct visit_memory {
  char file[MAX_FILE], function[MAX_FUNCTION];
  struct python_translation translation;
};

void python_stack_visit(void (*visit)(const struct python_frame *frame, void *context), void *context) {
  struct frame_walk walk;
  if (!begin_walk(&walk))
    return;
  collect_frames(&walk);
  struct python_reader *reader = &walk.reader;
  struct visit_memory *memory = memory_map(sizeof *memory);
  size_t reached = 0; // the frames that the result can get to
  for (bool may_return = memory; may_return && reached < walk.depth;
       may_return = memory->translation.may_return)
    translate(&walk, reached++, &memory->translation);
  for (size_t i = walk.depth; memory && i-- > 0;) {
    const struct python_place *place = &walk.places[i];
    python_copy_text(reader, python_word(reader, place->code + reader->layout->code.file), memory->file,
                     MAX_FILE);
    python_copy_text(reader, python_word(reader, place->code + reader->layout->code.name), memory->function,
                     MAX_FUNCTION);
    struct python_frame frame = {memory->file, memory->function, .line = python_line(reader, place)};
    if (i < reached) {
      if (i + 1 < reached)
        translate(&walk, i, &memory->translation);
      frame.flags = flags_of(&walk, i);
      frame.code = memory->translation.instructions;
      frame.code_size = memory->translation.count * sizeof(struct python_instruction);
      frame.position = memory->translation.position;
    }
    if (!is_sound(&walk))
      break;
    visit(&frame, context);
  }
  if (memory)
    memory_unmap(memory, sizeof *memory);
  end_walk(&walk);
}

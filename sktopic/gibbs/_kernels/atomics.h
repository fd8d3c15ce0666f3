/* The few atomic operations that threads need to share a sweep without the GIL. */
#ifndef SKTOPIC_ATOMICS_H
#define SKTOPIC_ATOMICS_H

#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#define fetch_and_increment(p) _InterlockedExchangeAdd64((volatile __int64 *)(p), 1)
#define load_acquire(p) _InterlockedCompareExchange64((volatile __int64 *)(p), 0, 0)
#else
#define fetch_and_increment(p) __atomic_fetch_add(p, 1, __ATOMIC_ACQ_REL)
#define load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#endif

#ifdef _WIN32
__declspec(dllimport) int __stdcall SwitchToThread(void);
#define yield_thread() SwitchToThread()
#else
#include <sched.h>
#define yield_thread() sched_yield()
#endif

#endif

// What a wrapper does, once for each family of MPI functions. A handler gets the call, the PMPI
// function and its arguments.

#ifndef PERFSCOPE_PLUGINS_MPI_HANDLERS_HPP
#define PERFSCOPE_PLUGINS_MPI_HANDLERS_HPP

#include <mpi.h>

#include <tuple>
#include <type_traits>

#include "bytes.hpp"
#include "call.hpp"
#include "requests.hpp"

namespace perfscope::mpi {

template <class... Arguments>
auto last_of(Arguments... arguments) noexcept {
  return std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
}

inline void remember(const Pending& pending) noexcept {
  const auto lock = pending_requests.lock();
  pending_requests.put(pending);
}

inline constexpr auto timed = [](Call& call, auto function, auto... arguments) {
  return call.run(function, arguments...);
};

/// The arguments tell the bytes.
template <const auto& Rule>
inline constexpr auto counted = [](Call& call, auto function, auto... arguments) {
  const int result = call.run(function, arguments...);
  if (call.has_bytes_to_count()) call.count(Rule(arguments...));
  return result;
};

/// The status, which is the last argument, tells the bytes received.
template <const auto& SendRule = rule::nothing>
inline constexpr auto receives = [](Call& call, auto function, auto... arguments) {
  MPI_Status own{};
  MPI_Status* const given = last_of(arguments...);
  MPI_Status* const status = given == MPI_STATUS_IGNORE ? &own : given;
  const auto with_status = [&](auto argument) {
    if constexpr (std::is_same_v<decltype(argument), MPI_Status*>) argument = status;
    return argument;
  };
  const int result = call.run(function, with_status(arguments)...);
  if (call.has_bytes_to_count()) call.count({SendRule(arguments...).sent, size_of(*status)});
  return result;
};

// What a request will receive. Receives from MPI_PROC_NULL may all share one request.
inline constexpr auto from_source = [](auto, auto, auto, int source, auto...) {
  return source == MPI_PROC_NULL ? Incoming::nothing : Incoming::message;
};
inline constexpr auto from_message = [](auto, auto, auto, const MPI_Message* message, auto) {
  return message != nullptr && *message == MPI_MESSAGE_NO_PROC ? Incoming::nothing
                                                               : Incoming::message;
};
inline constexpr auto from_file = [](auto...) { return Incoming::file; };

/// The bytes are counted for this call, once its request completes.
template <const auto& From>
inline constexpr auto begins_receive = [](Call& call, auto function, auto... arguments) {
  const Incoming incoming = From(arguments...);
  const int result = call.run(function, arguments...);
  if (call.has_bytes_to_count() && incoming != Incoming::nothing)
    remember({*last_of(arguments...), incoming, 0, call.traffic()});
  return result;
};

// Persistent requests are remembered even while recording is off, as it may be on when they start.

inline constexpr auto prepares_send = [](Call& call, auto function, auto... arguments) {
  const int result = call.run(function, arguments...);
  if (call.succeeded())
    remember({*last_of(arguments...), Incoming::nothing, rule::send(arguments...).sent.value_or(0),
              nullptr});
  return result;
};

inline constexpr auto prepares_receive = [](Call& call, auto function, auto... arguments) {
  const int result = call.run(function, arguments...);
  if (call.succeeded() && from_source(arguments...) != Incoming::nothing)
    remember({*last_of(arguments...), Incoming::message, 0, nullptr});
  return result;
};

inline int count_of(MPI_Request*) noexcept { return 1; }
inline int count_of(int count, MPI_Request*) noexcept { return count; }

inline constexpr auto starts = [](Call& call, auto function, auto... arguments) {
  Completion held(count_of(arguments...), last_of(arguments...));
  const int result = call.run(function, arguments...);
  if (call.succeeded()) held.all_started(call.traffic());
  return result;
};

inline constexpr auto frees = [](Call& call, auto function, MPI_Request* request) {
  const Completion held(1, request);
  return call.run(function, request);
};

/// For the waits and tests. `completed` tells the Completion which requests did.
template <class Completed, class Function, class... Arguments>
int complete(Call& call, int count, MPI_Request* requests, Statuses statuses, Completed completed,
             Function function, Arguments... before_statuses) {
  Completion held(count, requests);
  const int result = call.run(function, before_statuses..., held.statuses(statuses));
  if (call.succeeded()) completed(held);
  return result;
}

inline Statuses one(MPI_Status* status) noexcept {
  return {status, status == MPI_STATUS_IGNORE, 1};
}
inline Statuses many(MPI_Status* statuses, int count) noexcept {
  return {statuses, statuses == MPI_STATUSES_IGNORE, count};
}

inline constexpr auto all = [](Completion& held) { held.all_completed(); };
inline auto all_if(const int* flag) noexcept {
  return [flag](Completion& held) {
    if (*flag != 0) held.all_completed();
  };
}
inline auto only(const int* index) noexcept {
  return [index](Completion& held) { held.some_completed(1, index); };
}

inline constexpr auto waits = [](Call& call, auto function, auto request, auto status) {
  return complete(call, 1, request, one(status), all, function, request);
};
inline constexpr auto tests = [](Call& call, auto function, auto request, auto flag, auto status) {
  return complete(call, 1, request, one(status), all_if(flag), function, request, flag);
};
inline constexpr auto waits_all = [](Call& call, auto function, int n, auto requests,
                                     auto statuses) {
  return complete(call, n, requests, many(statuses, n), all, function, n, requests);
};
inline constexpr auto tests_all = [](Call& call, auto function, int n, auto requests, auto flag,
                                     auto statuses) {
  return complete(call, n, requests, many(statuses, n), all_if(flag), function, n, requests, flag);
};
inline constexpr auto waits_any = [](Call& call, auto function, int n, auto requests, auto index,
                                     auto status) {
  return complete(call, n, requests, one(status), only(index), function, n, requests, index);
};
inline constexpr auto tests_any = [](Call& call, auto function, int n, auto requests, auto index,
                                     auto flag, auto status) {
  return complete(call, n, requests, one(status), only(index), function, n, requests, index, flag);
};
inline constexpr auto completes_some = [](Call& call, auto function, int n, auto requests,
                                          auto done, auto indices, auto statuses) {
  const auto some = [=](Completion& held) { held.some_completed(*done, indices); };
  return complete(call, n, requests, many(statuses, n), some, function, n, requests, done, indices);
};

}  // namespace perfscope::mpi

#endif

// How a plugin describes a node, on the node's own thread. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_DETAIL_RECORD_TAGS_HPP
#define PERFSCOPE_DETAIL_RECORD_TAGS_HPP

#include <perfscope/detail/record/annex.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Whether a plugin has yet to give it its tags or its alias.
PERFSCOPE_ALWAYS_INLINE bool is_undescribed(const Node& node) noexcept {
  const NodeAnnex* const annex = node.annex.owner_read();
  return (annex == nullptr ||
          (annex->tags.owner_read() == nullptr && annex->alias.owner_read() == nullptr)) &&
         node.role != Role::overflow;
}

/// The newest of the node's attachments from `owner` that `accept` takes, or null.
template <class T, class Accept>
T* find_attachment(const Node& node, const Extension& owner, Accept accept) noexcept {
  const NodeAnnex* const annex = node.annex.load();
  Attachment* each = annex != nullptr ? annex->attachments.owner_read() : nullptr;
  while (each != nullptr && (each->owner != &owner || !accept(*static_cast<T*>(each))))
    each = each->next;
  return static_cast<T*>(each);
}

template <class T>
T* find_attachment(const Node& node, const Extension& owner) noexcept {
  return find_attachment<T>(node, owner, [](const T&) { return true; });
}

/// Snapshots see it once `prepare` has run. Null when out of memory.
template <class T, class Prepare>
T* add_attachment(Thread& thread, Node& node, Extension& owner, Prepare prepare) noexcept {
  NodeAnnex* const annex = annex_of(node, thread);
  T* const added = annex != nullptr ? create<T>(thread.arena) : nullptr;
  if (added == nullptr) return nullptr;
  added->owner = &owner;
  added->next = annex->attachments.owner_read();
  prepare(*added);
  annex->attachments.store(added);
  return added;
}

PERFSCOPE_OUT_OF_LINE inline void add_tag(
    Thread& thread, Node& node, std::string_view key, std::string_view value,
    SingleWriter<const Tag*> NodeAnnex::*list = &NodeAnnex::tags) noexcept {
  NodeAnnex* const annex = annex_of(node, thread);
  Tag* const tag = create<Tag>(thread.arena, key.size() + value.size());
  if (annex == nullptr || tag == nullptr) return;
  char* const text = reinterpret_cast<char*>(tag + 1);
  key.copy(text, key.size());
  value.copy(text + key.size(), value.size());
  *tag = {{text, key.size()}, {text + key.size(), value.size()}, (annex->*list).owner_read()};
  (annex->*list).store(tag);
}

/// Before the node's first call. For a name that is too slow to work out at every call.
PERFSCOPE_OUT_OF_LINE inline void set_alias(Thread& thread, Node& node,
                                            std::string_view name) noexcept {
  add_tag(thread, node, {}, name, &NodeAnnex::alias);
  node.filtered_out = thread.filter->excludes(name, node.depth);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif

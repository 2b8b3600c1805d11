#include <cstdlib>
#include <cstring>

volatile unsigned sink;
static char text[4000];

struct Node {
  Node* next;
};

static Node* duplicate(const Node* node) {
  Node* copy = static_cast<Node*>(std::malloc(sizeof(Node)));
  copy->next = node->next ? duplicate(node->next) : nullptr;
  return copy;
}

__attribute__((noinline)) void discard(Node* node) {
  while (node) {
    Node* next = node->next;
    std::free(node);
    node = next;
  }
}

__attribute__((noinline)) Node* make_list(int size) {
  Node* first = nullptr;
  for (int i = 0; i < size; ++i) {
    Node* node = static_cast<Node*>(std::malloc(sizeof(Node)));
    node->next = first;
    first = node;
  }
  return first;
}

__attribute__((noinline)) unsigned count_escapes(const char* at) {
  unsigned escapes = 0;
  for (; *at; ++at) {
    switch (*at) {
      case '"': case '\\': case '\b': case '\f': case '\n': case '\r': case '\t':
        ++escapes;
        break;
      default:
        break;
    }
  }
  return escapes;
}

__attribute__((noinline)) unsigned pack(const char* at) {
  unsigned room = 0;
  unsigned moves = 0;
  for (unsigned used = 0; at[used]; ++used) {
    if (used >= room) {
      room = used < 100000 ? 2 * used + 1 : used + 1;
      moves += room % 7;
      sink = moves;
      sink = room;
      sink = used;
    }
  }
  return moves;
}

__attribute__((noinline)) unsigned digest(const char* at) {
  unsigned sum = 0;
  for (int round = 0; round < 25; ++round) {
    for (int i = 0; at[i]; ++i) sum = sum * 31 + at[i];
  }
  return sum;
}

Node* (*volatile copy_list)(const Node*) = duplicate;

int main() {
  for (unsigned i = 0; i + 1 < sizeof text; ++i) text[i] = "some \"text\"\n"[i % 12];
  for (int round = 0; round < 20; ++round) {
    sink = count_escapes(text);
    sink = pack(text);
    sink = digest(text);
    for (int i = 0; i < 500; ++i) {
      Node* list = make_list(5);
      discard(list);
    }
    sink = std::strlen(text + round);
  }
}

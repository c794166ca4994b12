#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace sluice::node {

// Collects answers that come later, in the order asked. It hands them over once it and every slot have been dropped;
// a slot that was never called leaves an empty answer.
template <class Answer>
class Gather {
 public:
  using OnAll = std::function<void(std::vector<Answer>)>;

  explicit Gather(OnAll on_all)
      : answers_(new std::vector<Answer>, [on_all = std::move(on_all)](std::vector<Answer>* answers) {
          on_all(std::move(*std::unique_ptr<std::vector<Answer>>(answers)));
        }) {}

  std::function<void(Answer)> expect() const {
    answers_->emplace_back();
    return [answers = answers_, index = answers_->size() - 1](Answer answer) { (*answers)[index] = std::move(answer); };
  }

 private:
  std::shared_ptr<std::vector<Answer>> answers_;
};

}  // namespace sluice::node

// A --config whose judge fails on a response that holds "outage", finds fault with one whose
// reference is "a contradiction", and likes all else.
export default {
  judge: {
    id: "scripted",
    async ask(questions, { response, reference }) {
      if (response.includes("outage")) throw new Error("The scripted judge is down.");
      const value = (name) => (name === "correctness" && reference === "a contradiction" ? 0 : 1);
      return Object.fromEntries(questions.map(({ name }) => [name, { value: value(name) }]));
    },
  },
  correctness: true,
};

// What this browser remembers between visits, shared by its tabs.

export const recall = (name, otherwise) => JSON.parse(localStorage.getItem(`unhole.${name}`)) ?? otherwise;

export const remember = (name, value) => localStorage.setItem(`unhole.${name}`, JSON.stringify(value));

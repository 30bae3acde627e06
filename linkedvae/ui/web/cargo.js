// Hands the atlas its large, unchanging arrays. As a message of their own, they cross the network only once.

export default ({ data }) => {
  window.linkedvaeCargo = new Uint8Array(data);
  window.dispatchEvent(new Event("linkedvae-cargo"));
};

import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);
import{__commonJS,__require}from"./6B22YQRD.js";var require_crypto=__commonJS({"stand-in:crypto"(exports,module){module.exports=__require("node:crypto")}});var require_util=__commonJS({"stand-in:util"(exports,module){module.exports=__require("node:util")}});export{require_crypto,require_util};
